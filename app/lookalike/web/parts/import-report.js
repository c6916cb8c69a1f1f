// What an import did.

import { figures, h, table } from "../lib/dom.js";
import { counted, number } from "../lib/format.js";
import { chips } from "./marks.js";

const COUNTS = {
  read: "Rows read",
  added: "Added",
  changed: "Changed",
  unchanged: "Unchanged",
  repeated: "Repeated",
  expired: "Expired",
  rejected: "Rejected",
};

export function importReport(report) {
  const mapping = Object.entries(report.mapping).map(([name, column]) => `${column} → ${name}`);
  return [
    figures(Object.entries(COUNTS).map(([name, label]) => [label, number(report[name])])),
    mapping.length > 0 && [h("h3", "Columns used"), chips(mapping)],
    remarks(report),
  ];
}

/** The page's controls take the place of the API's options, which a message names in its last clause. */
export const withoutOptions = (message, ending = ".") =>
  message.replace(
    /[;.] (?:[^;.]* )?`(?:map|encoding|dates|decimal)\b.*|; choose with `sheet.*/s,
    ending,
  );

/** Warnings, and each rejected row with its reason. */
export function remarks({ warnings, rejected, rejections }) {
  const listed =
    rejections.length < rejected ? `; the first ${number(rejections.length)} are listed` : "";
  return [
    warnings.map((warning) => h("p.notice", withoutOptions(warning))),
    rejected > 0 && [
      h("h3", `${counted(rejected, "row")} rejected${listed}`),
      table(
        ["Row", "Reason"],
        rejections.map(({ row, reason }) => [number(row), reason]),
      ),
    ],
  ];
}
