/** Any text in letters, digits, `-` and `_`. Distinct texts give distinct tokens. */
export const tokenOf = (text: string): string =>
  text.replace(
    /[^A-Za-z0-9-]/g,
    (unit) => `_${unit.charCodeAt(0).toString(16).padStart(4, '0')}`,
  ) || '_';
