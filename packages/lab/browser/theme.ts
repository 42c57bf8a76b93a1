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

let chosen = withStorage((storage) => storage.getItem(KEY));

const systemTheme = (): string => (system.matches ? 'dark' : 'light');

function showTheme(): void {
  document.documentElement.dataset.theme = chosen ?? systemTheme();
}

/** To choose the system's theme is to follow the system again. */
export function switchTheme(): void {
  const other = (chosen ?? systemTheme()) === 'dark' ? 'light' : 'dark';
  chosen = other === systemTheme() ? undefined : other;
  withStorage((storage) => (chosen ? storage.setItem(KEY, chosen) : storage.removeItem(KEY)));
  showTheme();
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
  showTheme();
  system.addEventListener('change', showTheme);
}
