// Light and dark, and the colours that tell clusters apart in both.

const SAVED = "lookalike.theme";
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

// Neighbours in the list differ most, as small collections use only the first few.
const PALETTE = (
  "#5b6ee8 #f08c2e #17a98c #e2517a #9b62d9 #2ba6dd #d4b021 #6cae3e #d9573b #c960c0 " +
  "#3f8f9c #a9774b #8fa0f5 #f29aa8 #4d8a55 #b8487f #62cdc2 #a3a94a #7d8699 #3b78bd"
).split(" ");

const SHADES = [0, 45, -35]; // added to each channel, on further rounds through the palette

export function colourOf(id) {
  const shade = SHADES[Math.floor(id / PALETTE.length) % SHADES.length];
  const channels = PALETTE[id % PALETTE.length]
    .match(/\w\w/g)
    .map((hex) => parseInt(hex, 16) + shade);
  return `rgb(${channels.map((value) => Math.min(Math.max(value, 0), 255))})`;
}

export const isDark = () => document.documentElement.dataset.theme === "dark";

export function toggleTheme() {
  const dark = !isDark();
  if (dark === systemIsDark.matches) localStorage.removeItem(SAVED);
  else localStorage.setItem(SAVED, dark ? "dark" : "light");
  apply();
}

/** The style sheet's colours, for drawing on a canvas. */
export function themeColours() {
  const style = getComputedStyle(document.documentElement);
  const names = ["text", "muted", "line", "surface", "sunken", "accent"];
  return {
    font: style.fontFamily,
    ...Object.fromEntries(names.map((name) => [name, style.getPropertyValue(`--${name}`)])),
  };
}

function apply() {
  document.documentElement.dataset.theme =
    localStorage.getItem(SAVED) ?? (systemIsDark.matches ? "dark" : "light");
  dispatchEvent(new Event("themechange"));
}

systemIsDark.addEventListener("change", apply);
apply();
