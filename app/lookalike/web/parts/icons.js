// Line icons on a 24 × 24 grid.

import { svg } from "../lib/dom.js";

const PATHS = {
  like: "M8 11v9H4v-9zM8 11l4-7c2 0 3 1 2.5 3L14 10h5q2 .3 1.5 2l-1.7 6.5a2 2 0 0 1-2 1.5H8",
  unlike: "M16 13V4h4v9zM16 13l-4 7c-2 0-3-1-2.5-3l.5-3H5q-2-.3-1.5-2l1.7-6.5a2 2 0 0 1 2-1.5H16",
  theme: "M12 4a8 8 0 1 0 8 9.5A6.5 6.5 0 0 1 12 4z",
  key: "M11 13a4 4 0 1 0 .01.01zM11 13l9-9M16 8l3 3",
  plus: "M12 5v14M5 12h14",
  minus: "M5 12h14",
  frame: "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5",
  close: "M7 7l10 10M17 7L7 17",
  download: "M12 4v11M7 11l5 5 5-5M5 20h14",
  upload: "M12 16V5M7 9l5-5 5 5M5 20h14",
  outside: "M14 5h5v5M19 5l-8 8M10 6H5v13h13v-5",
};

export const icon = (name) =>
  svg(
    "svg",
    { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" },
    svg("path", { d: PATHS[name] }),
  );
