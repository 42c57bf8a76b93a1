import { useMemo, type ReactNode } from 'react';
import { nodeOf, propertiesOf, type Id } from '../../core/index.js';
import type { Branch } from '../model/branch.js';
import type { Flight, Moment } from '../model/timeline.js';
import type { Size } from '../ui/hooks.js';
import { isTree, parentsOf, viewOf, type Appearance } from './appearance.js';
import { FlightMark } from './FlightMark.js';
import { ringOf, type NetworkLayout } from './geometry.js';
import { Arrow, Channels, PartitionOutline, Lines, type Pair } from './Links.js';
import { ProcessMark } from './ProcessMark.js';
import { ASIDE, GLIDING_MAX, placeFlights, type PlacedFlight } from './traffic.js';
import { treeOf } from './tree.js';

interface Props {
  branch: Branch;
  moment: Moment;
  section: number;
  size: Size;
  appearances: readonly Appearance[];
  waits: readonly Pair[];
  /** The colour of each type of message. */
  palette: ReadonlyMap<string, string>;
  focus: Id;
  /** The side of a partition that is being chosen. */
  picked: readonly Id[];
  selected?: Flight;
  animated: boolean;
  onProcess(id: Id): void;
  onFlight(flight: Flight): void;
}

const CHANNELS_MAX = 300;
export const FLIGHTS_MAX = 400;

/** Only channels that the run uses are drawn, so a ring, a star or a tree shows as one. */
function usedChannels({ timeline }: Branch): Pair[] {
  const pairs = new Map<string, Pair>();
  for (const { from, to } of timeline.flights.values()) {
    pairs.set(from < to ? `${from} ${to}` : `${to} ${from}`, [from, to]);
    if (pairs.size > CHANNELS_MAX) return [];
  }
  return [...pairs.values()];
}

/** Those who are too many for a property such as mutual exclusion, once the run has broken it. */
function culpritsOf({ algorithm, trace }: Branch, moment: Moment, section: number): Id[] {
  if (!algorithm || !trace.violation || moment.position < trace.steps.length) return [];
  const count = propertiesOf(algorithm).find(
    ({ name }) => name === trace.violation?.property,
  )?.always;
  if (typeof count !== 'object' || count.atMost === undefined) return [];
  const views = moment.processes.flatMap((process) => viewOf(process, section) ?? []);
  return views.filter((view) => count.of(view)).map(({ id }) => id);
}

/** The whole drawing, lettering too, grows on a projector, and a crowd shrinks on a phone. */
function zoomOf({ width, height }: Size, count: number): number {
  const spare = Math.min(width / 600, height / Math.max(380, Math.min(40 * count, 560)));
  return Math.max(spare, Math.min(1, width / Math.min(40 * count, 480)));
}

function seatingOf(branch: Branch, { width, height }: Size): NetworkLayout {
  const tree = isTree(branch) && treeOf(parentsOf(branch.timeline.at(0), 0), width, height);
  return tree || ringOf(branch.trace.scenario.nodes, width, height);
}

export function NetworkFigure(props: Props): ReactNode {
  const { branch, moment, size, appearances, palette, focus } = props;
  const { trace, timeline } = branch;
  const ids = trace.scenario.nodes;
  const zoom = zoomOf(size, ids.length);
  const [width, height] = [size.width / zoom, size.height / zoom];
  const ring = useMemo(() => seatingOf(branch, { width, height }), [branch, width, height]);
  const channels = useMemo(() => usedChannels(branch), [branch]);
  const step = trace.steps[moment.position - 1];
  // In a deadlock the arrows say who waits for whom, and the last delivery would only hide them.
  const ended = step && props.waits.length === 0 ? timeline.endedBy(step) : [];
  const delivered = ended.find(({ id }) => step.kind === 'deliver' && id === step.id);
  const flights = [...[...moment.inFlight].slice(0, FLIGHTS_MAX), ...ended.slice(0, FLIGHTS_MAX)];
  const glides = flights.length <= GLIDING_MAX;
  // An element that changes places does not glide. In a crowd, the delivered one goes on top.
  const rank = ({ flight }: PlacedFlight): number =>
    !glides && flight === delivered ? Infinity : flight.id;
  const placed = placeFlights(ring, flights, moment.position, [...palette.keys()], delivered).sort(
    (a, b) => rank(a) - rank(b),
  );
  const isMember = ([from, to]: Pair): boolean => from !== to && ring.positions.has(to);
  const { quorum } = appearances[ids.indexOf(focus)];
  const spokes = quorum.map((id): Pair => [focus, id]);
  const tree = isTree(branch) ? [...parentsOf(moment, props.section)] : [];
  const roles = {
    focus: [focus],
    acting: [step && nodeOf(step)],
    voter: quorum,
    culprit: culpritsOf(branch, moment, props.section),
    picked: props.picked,
  };
  return (
    <svg
      className={`network ${props.animated && glides ? 'animated' : ''}`}
      {...size}
      viewBox={`0 0 ${width} ${height}`}
      role="group"
      aria-label="The processes and their messages"
    >
      {moment.partitions.map(({ nodes }, index) => (
        <PartitionOutline key={index} ring={ring} nodes={nodes} />
      ))}
      <Channels ring={ring} pairs={channels} partitions={moment.partitions} />
      <Lines
        ring={ring}
        pairs={props.waits.length > 0 ? [] : spokes.filter(isMember)}
        className="spokes"
      />
      {tree.filter(isMember).map((pair) => (
        <Arrow key={pair[0]} ring={ring} pair={pair} className="tree" />
      ))}
      {props.waits.filter(isMember).map((pair) => (
        <Arrow key={`${pair}`} ring={ring} pair={pair} className="wait" aside={4} />
      ))}
      {delivered && (
        <Arrow
          ring={ring}
          pair={[delivered.from, delivered.to]}
          className="delivery"
          aside={ASIDE}
          colour={palette.get(delivered.message.type)}
        />
      )}
      {ids.map((id, index) => (
        <ProcessMark
          key={id}
          id={id}
          seat={ring.positions.get(id)!}
          radius={ring.radius}
          room={ring.lines}
          appearance={appearances[index]}
          roles={Object.entries(roles)
            .flatMap(([role, who]) => (who.includes(id) ? role : []))
            .join(' ')}
          onPick={props.onProcess}
        />
      ))}
      {placed.map((each) => (
        <FlightMark
          key={each.flight.id}
          placed={each}
          sender={ring.positions.get(each.flight.from)!}
          receiver={ring.positions.get(each.flight.to)!}
          colour={palette.get(each.flight.message.type)!}
          fate={
            each.flight === delivered
              ? 'delivered'
              : ended.includes(each.flight)
                ? 'lost'
                : undefined
          }
          selected={each.flight === props.selected}
          onPick={props.onFlight}
        />
      ))}
    </svg>
  );
}
