/** What lies between the processes: channels, quorums, trees, waits and partitions. */
import { memo, type ReactNode } from 'react';
import type { Id } from '../../core/index.js';
import { at, toward } from '../../render/svg.js';
import { isCut, type Partition } from '../model/timeline.js';
import { channelOf, type NetworkLayout } from './geometry.js';

export type Pair = readonly [from: Id, to: Id];

const pathOf = (layout: NetworkLayout, pairs: readonly Pair[]): string =>
  pairs
    .map(
      (pair) =>
        `M${channelOf(layout, ...pair)
          .map(at)
          .join('L')}`,
    )
    .join('');

export const Lines = ({
  layout,
  pairs,
  className,
}: {
  layout: NetworkLayout;
  pairs: readonly Pair[];
  className: string;
}): ReactNode => pairs.length > 0 && <path className={className} d={pathOf(layout, pairs)} />;

export const Channels = memo(function Channels({
  layout,
  pairs,
  partitions,
}: {
  layout: NetworkLayout;
  pairs: readonly Pair[];
  partitions: readonly Partition[];
}): ReactNode {
  const severed = ([a, b]: Pair): boolean => isCut(partitions, a, b) || isCut(partitions, b, a);
  return (
    <g strokeWidth={pairs.length > 21 ? 0.7 : 1.6}>
      <Lines layout={layout} pairs={pairs.filter((pair) => !severed(pair))} className="channels" />
      <Lines layout={layout} pairs={pairs.filter(severed)} className="channels severed" />
    </g>
  );
});

export function Arrow({
  layout,
  pair,
  className,
  aside = 0,
  colour,
}: {
  layout: NetworkLayout;
  pair: Pair;
  className: string;
  aside?: number;
  colour?: string;
}): ReactNode {
  const [from, tip] = channelOf(layout, ...pair, aside);
  const degrees = (Math.atan2(tip.y - from.y, tip.x - from.x) * 180) / Math.PI;
  return (
    <g className={`arrow ${className}`} style={{ color: colour }}>
      <path className="shaft" d={`M${at(from)}L${at(toward(tip, from, 7))}`} />
      <path d="M0 0l-10 4.5v-9z" transform={`translate(${at(tip)}) rotate(${degrees})`} />
    </g>
  );
}

/** A band round those who are cut off, which joins neighbours on the ring. */
export function PartitionOutline({
  layout,
  nodes,
}: {
  layout: NetworkLayout;
  nodes: readonly Id[];
}): ReactNode {
  const positions = [...layout.positions];
  const pieces = positions.map(([id, position], index) => {
    if (!nodes.includes(id)) return '';
    const [nextId, next] = positions[(index + 1) % positions.length];
    return `M${at(position)}L${at(nodes.includes(nextId) ? next : position)}`;
  });
  const width = 2 * layout.radius + 16;
  return (
    <g className="island">
      <path className="shore" d={pieces.join('')} strokeWidth={width + 3} />
      <path d={pieces.join('')} strokeWidth={width} />
    </g>
  );
}
