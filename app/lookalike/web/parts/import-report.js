// What an import did.

import { figures, h, table } from "../lib/dom.js";
import { counted, number } from "../lib/format.js";
import { plainly } from "../lib/messages.js";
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

/** Warnings, and each rejected row with its reason. */
export function remarks({ warnings, rejected, rejections }) {
  const listed =
    rejections.length < rejected ? `; the first ${number(rejections.length)} are listed` : "";
  return [
    warnings.map(plainly).map((warning) => (warning ? h("p.notice", warning) : null)),
    rejected > 0 && [
      h("h3", `${counted(rejected, "row")} rejected${listed}`),
      table(
        ["Row", "Reason"],
        rejections.map(({ row, reason }) => [number(row), plainly(reason)]),
      ),
    ],
  ];
}
