import { create } from "zustand";
import { load, save } from "./storage";

export type Theme = "system" | "light" | "dark";

export const useTheme = create<Theme>(() => load<Theme>("theme") ?? "system");

export function applyTheme() {
  document.documentElement.dataset.theme = useTheme.getState();
}

export function setTheme(theme: Theme) {
  save("theme", theme);
  useTheme.setState(theme, true);
  applyTheme();
}
