/** Text as JavaScript source. Whatever a user's string holds, it stays a string. */

export const quoted = (text: string): string =>
  `'${JSON.stringify(text)
    .slice(1, -1)
    .replace(/\\.|'/g, (part) => (part === '\\"' ? '"' : part === "'" ? "\\'" : part))}'`;

export function keyText(key: string): string {
  // Written plainly, this key would set the prototype.
  if (key === '__proto__') return `[${quoted(key)}]`;
  return /^[\p{L}_$][\p{L}\d_$]*$/u.test(key) ? key : quoted(key);
}
