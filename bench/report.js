/** How every benchmark prints its figures: as Markdown tables. */
export const quick = process.argv.includes('--quick');

export function table(title, header, rows) {
  const line = (cells) => `| ${cells.join(' | ')} |`;
  const lines = [header, header.map(() => '---'), ...rows].map(line);
  console.log(`${title}\n\n${lines.join('\n')}\n`);
}

export const whole = (number) => Math.round(number).toLocaleString('en');
export const times = (ratio) => `${ratio.toFixed(2)}×`;
export const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];
