/** The pieces that every figure is made of. All text goes through `escapeXml`. */
import { figureCss, themeCss, type Theme } from './style.js';
import { oneLine } from './text.js';

export interface Point {
  x: number;
  y: number;
}

export interface Box extends Point {
  width: number;
  height: number;
}

export interface SvgOptions {
  /** Pass false on a page that already has `figureCss`. */
  standalone?: boolean;
  /** Fixes the colours. By default they follow the reader's colour scheme. */
  theme?: Theme;
}

export const escapeXml = (text: string): string =>
  oneLine(text).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);

export const round = (value: number): number => Math.round(value * 10) / 10;

export const tooltip = (text?: string): string => (text ? `<title>${escapeXml(text)}</title>` : '');

export const label = (className: string, x: number, y: number, text: string): string =>
  `<text class="${className}" x="${round(x)}" y="${round(y)}">${escapeXml(text)}</text>`;

export const rect = (className: string, { x, y, width, height }: Box, radius = 0): string =>
  `<rect class="${className}" x="${round(x)}" y="${round(y)}" width="${round(width)}" ` +
  `height="${round(height)}" rx="${radius}"/>`;

export const circle = (className: string, { x, y }: Point, radius: number): string =>
  `<circle class="${className}" cx="${round(x)}" cy="${round(y)}" r="${radius}"/>`;

export const path = (className: string, data: string): string =>
  `<path class="${className}" d="${data}"/>`;

export const at = ({ x, y }: Point): string => `${round(x)} ${round(y)}`;

/** The point that lies `distance` from `from`, on the way to `to`. */
export function toward(from: Point, to: Point, distance: number): Point {
  const share = distance / (Math.hypot(to.x - from.x, to.y - from.y) || 1);
  return { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share };
}

/** A plain shape and not a marker, because markers need ids and a page shows many figures. */
export const arrowhead = (from: Point, tip: Point): string => path('head', headOutline(from, tip));

export function headOutline(from: Point, tip: Point): string {
  const base = toward(tip, from, 8);
  const [dx, dy] = [(tip.y - base.y) * 0.4, (base.x - tip.x) * 0.4];
  const corners = [1, -1].map((side) => at({ x: base.x + side * dx, y: base.y + side * dy }));
  return `M${at(tip)}L${corners.join('L')}Z`;
}

export function svgDocument(
  kind: 'chart' | 'diagram' | 'plot',
  { title, width, height }: { title: string; width: number; height: number },
  body: string,
  { standalone = true, theme }: SvgOptions,
): string {
  const [across, down] = [Math.ceil(width), Math.ceil(height)];
  return (
    `<svg xmlns="http://www.w3.org/2000/svg" class="quorate-figure quorate-${kind}" role="img" ` +
    `aria-label="${escapeXml(title)}" width="${across}" height="${down}" ` +
    `viewBox="0 0 ${across} ${down}"${theme ? ` style="${themeCss(theme)}"` : ''}>` +
    (standalone ? `<style>${figureCss}</style>` : '') +
    `${rect('paper', { x: 0, y: 0, width: across, height: down })}${body}</svg>\n`
  );
}
