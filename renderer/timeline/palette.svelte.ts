/** The theme's colours in a form that a canvas takes. */
import { MediaQuery } from "svelte/reactivity";

const isDark = new MediaQuery("prefers-color-scheme: dark");

export type Palette = (css: string) => string;

/** An effect that calls this runs again when the theme changes. */
export function paletteOf(element: HTMLElement): Palette {
  void isDark.current;
  const resolved: Record<string, string> = {};
  return (css) => {
    if (css in resolved) return resolved[css];
    element.style.color = css;
    return (resolved[css] = getComputedStyle(element).color);
  };
}
