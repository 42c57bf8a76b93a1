/** Light or dark: as the system has it, until the user chooses the other. */
import { figureCss, themeCss, type Theme } from '../../render/style.js';
import { unlessRefused } from './storage.js';

const KEY = 'quorate-theme';
const system = matchMedia('(prefers-color-scheme: dark)');

let chosen = unlessRefused(() => localStorage.getItem(KEY));

const systemTheme = (): Theme => (system.matches ? 'dark' : 'light');

export const currentTheme = (): Theme =>
  chosen === 'dark' || chosen === 'light' ? chosen : systemTheme();

function showTheme(): void {
  document.documentElement.dataset.theme = currentTheme();
}

/** To choose the system's theme is to follow the system again. */
export function switchTheme(): void {
  const other = currentTheme() === 'dark' ? 'light' : 'dark';
  chosen = other === systemTheme() ? undefined : other;
  unlessRefused(() => (chosen ? localStorage.setItem(KEY, chosen) : localStorage.removeItem(KEY)));
  showTheme();
}

/** The page shares its colours with the figures. */
const paletteCss = (): string =>
  `:root{${themeCss('light')}}:root[data-theme=dark]{${themeCss('dark')}}`;

export function followTheme(): void {
  const textContent = paletteCss() + figureCss;
  document.head.prepend(Object.assign(document.createElement('style'), { textContent }));
  showTheme();
  system.addEventListener('change', showTheme);
}
