import { useCallback, useMemo, useState, type ReactNode } from 'react';
import { processName, type Id, type Move } from '../../core/index.js';
import { formatNumber } from '../../core/format-number.js';
import { TYPE_COLOURS } from '../../render/style.js';
import type { Branch } from '../model/branch.js';
import type { Flight, Moment } from '../model/timeline.js';
import { useLab, useSize } from '../ui/hooks.js';
import { Panel } from '../ui/Panel.js';
import { Actions } from './Actions.js';
import { appearanceOf, headlineOf, isTree, viewOf, type Appearance } from './appearance.js';
import type { Pair } from './Links.js';
import { FLIGHTS_MAX, NetworkFigure } from './NetworkFigure.js';
import { Coin } from './ProcessMark.js';

interface Props {
  branch: Branch;
  moment: Moment;
  section: number;
  focus: Id;
  next?: readonly Move[];
  animated: boolean;
  onFocus(id: Id): void;
}

/** Who waits for whom, in any section, at the end of a run that is stuck. */
function waitsOf({ algorithm, trace }: Branch, moment: Moment): Pair[] {
  if (trace.violation?.kind !== 'liveness' || moment.position < trace.steps.length) return [];
  return moment.processes.flatMap((process) => {
    const views = process.instances.flatMap((_, section) => viewOf(process, section) ?? []);
    const awaited = new Set(views.flatMap((view) => algorithm?.waitsFor?.(view)?.from ?? []));
    return [...awaited].filter((id) => id !== process.id).map((id): Pair => [process.id, id]);
  });
}

/** The colours of the space-time diagram, which go by first use. */
function paletteOf({ timeline }: Branch): Map<string, string> {
  const types = new Set(Array.from(timeline.flights.values(), ({ message }) => message.type));
  return new Map(
    [...types].map((type, nth) => [
      type,
      `var(--figure-${TYPE_COLOURS[nth % TYPE_COLOURS.length]})`,
    ]),
  );
}

function Key({
  branch,
  moment,
  focus,
  appearances,
  waits,
}: {
  branch: Branch;
  moment: Moment;
  focus: Id;
  appearances: Appearance[];
  waits: Pair[];
}): ReactNode {
  const { quorum } = appearances[moment.processes.findIndex(({ id }) => id === focus)];
  const any = (test: (appearance: Appearance) => unknown): boolean => appearances.some(test);
  return (
    <ul className="key">
      {waits.length > 0 && (
        <li>
          <b className="wait">⇢</b> waits for
        </li>
      )}
      {moment.partitions.map(({ nodes, oneWay }, index) => (
        <li key={index}>
          <i className="island" /> {nodes.map(processName).join(', ')}{' '}
          {oneWay ? 'unheard' : 'cut off'}
        </li>
      ))}
      {quorum.length > 0 && (
        <li>
          <i className="voter" /> quorum of {processName(focus)}
        </li>
      )}
      {any(({ hasToken }) => hasToken) && (
        <li>
          <svg viewBox="-10 -10 20 20">
            <Coin />
          </svg>{' '}
          token
        </li>
      )}
      {isTree(branch) && (
        <li>
          <b>→</b> towards the root
        </li>
      )}
      {any(({ queue }) => queue.length) && (
        <li>
          <i className="queued" /> queue
        </li>
      )}
      <li>
        {formatNumber(moment.inFlight.size)} in flight
        {moment.inFlight.size > FLIGHTS_MAX && `, ${FLIGHTS_MAX} drawn`}
      </li>
    </ul>
  );
}

export function NetworkPanel({ onFocus, next, ...shown }: Props): ReactNode {
  const { branch, moment, section, focus } = shown;
  const lab = useLab();
  const [frame, size] = useSize();
  const [chosen, setChosen] = useState<Flight>();
  const [picked, setPicked] = useState<readonly Id[]>();
  const palette = useMemo(() => paletteOf(branch), [branch]);
  const headline = useMemo(() => headlineOf(branch), [branch]);
  const appearances = moment.processes.map((process) =>
    appearanceOf(process, branch, section, headline),
  );
  const waits = waitsOf(branch, moment);
  const selected = chosen && moment.inFlight.has(chosen) ? chosen : undefined;
  const cancel = (): void => {
    setChosen(undefined);
    setPicked(undefined);
  };
  const onProcess = useCallback(
    (id: Id) => {
      setChosen(undefined);
      if (!picked) onFocus(id);
      else
        setPicked(picked.includes(id) ? picked.filter((other) => other !== id) : [...picked, id]);
    },
    [picked, onFocus],
  );
  const actions = branch.algorithm && (
    <Actions
      {...shown}
      {...{ next, selected, picked }}
      onPartition={() => setPicked([focus])}
      onCancel={cancel}
      act={(move) => {
        cancel();
        lab.act(move);
      }}
    />
  );
  return (
    <Panel
      name="network"
      title="Network"
      tools={<Key {...{ branch, moment, focus, appearances, waits }} />}
      footer={actions}
    >
      <div className="frame" ref={frame}>
        {size && (
          <NetworkFigure
            {...shown}
            {...{ size, appearances, waits, selected, onProcess }}
            picked={picked ?? []}
            palette={palette}
            onFlight={setChosen}
          />
        )}
      </div>
    </Panel>
  );
}
