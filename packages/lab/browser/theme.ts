/** Light or dark: as the system has it, until the user chooses the other. */
import { COLOURS, figureCss } from '../../render/style.js';

const KEY = 'quorate-theme';
const system = matchMedia('(prefers-color-scheme: dark)');

/** Storage throws where the browser blocks it, and then the choice lasts as long as the page. */
function withStorage<Result>(work: (storage: Storage) => Result): Result | undefined {
  try {
    return work(localStorage);
  } catch {
    return undefined;
  }
}

export const isDark = (): boolean => document.documentElement.dataset.theme === 'dark';

export function setDark(dark: boolean): void {
  const theme = (document.documentElement.dataset.theme = dark ? 'dark' : 'light');
  withStorage((storage) =>
    dark === system.matches ? storage.removeItem(KEY) : storage.setItem(KEY, theme),
  );
}

/** The page shares its colours with the figures. */
function paletteCss(): string {
  const variables = (shade: number): string =>
    Object.entries(COLOURS)
      .map(([name, shades]) => `--figure-${name}:${shades[shade]};`)
      .join('');
  return `:root{${variables(0)}}:root[data-theme=dark]{${variables(1)}}`;
}

export function followTheme(): void {
  const textContent = paletteCss() + figureCss;
  document.head.prepend(Object.assign(document.createElement('style'), { textContent }));
  const chosen = withStorage((storage) => storage.getItem(KEY));
  setDark(chosen ? chosen === 'dark' : system.matches);
  system.addEventListener('change', () => setDark(system.matches));
}
