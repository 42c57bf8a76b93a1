import { useCallback, useMemo, useState, type ReactNode } from 'react';
import { propertiesOf, type Id, type Move } from '../../core/index.js';
import { breachesAt, canSteer, viewOf, type Branch } from '../model/branch.js';
import { overwriteAt } from '../model/sentence.js';
import type { InFlightMessage, SystemSnapshot } from '../model/timeline.js';
import { useKeys, useLab, useSize } from '../ui/hooks.js';
import { Panel } from '../ui/Panel.js';
import { Actions } from './Actions.js';
import { appearanceOf } from './appearance.js';
import { Key } from './Key.js';
import { layoutOf, NetworkFigure } from './NetworkFigure.js';
import type { WaitEdge } from './waits.js';

interface Props {
  branch: Branch;
  moment: SystemSnapshot;
  section: number;
  focus: Id;
  waits: readonly WaitEdge[];
  next?: readonly Move[];
  animated: boolean;
  onFocus(id: Id): void;
}

/** With more messages in flight than these, only the chosen process's are drawn in full. */
const UNCROWDED_MAX = 20;

/** Those who are too many for a property that counts, while it is broken. */
function culpritsOf(branch: Branch, moment: SystemSnapshot, section: number): Id[] {
  const broken = breachesAt(branch, moment.position).map(({ violation }) => violation.property);
  if (!branch.algorithm || broken.length === 0) return [];
  const views = moment.processes.flatMap((process) => viewOf(process, branch, section) ?? []);
  return propertiesOf(branch.algorithm).flatMap(({ name, always: count }) => {
    if (!broken.includes(name) || typeof count !== 'object') return [];
    const counted = views.filter((view) => count.of(view));
    return counted.length > (count.atMost ?? Infinity) ? counted.map(({ id }) => id) : [];
  });
}

export function NetworkPanel({ onFocus, next, ...shown }: Props): ReactNode {
  const { branch, moment, section, focus, waits } = shown;
  const lab = useLab();
  const [frame, size] = useSize();
  const [chosen, setChosen] = useState<InFlightMessage>();
  const [picked, setPicked] = useState<readonly Id[]>();
  const layout = useMemo(() => size && layoutOf(branch, size), [branch, size]);
  const overwrite = overwriteAt(branch, moment);
  const appearances = moment.processes.map((process) => ({
    ...appearanceOf(process, branch, section),
    overwrittenFrom: overwrite?.node === process.id ? overwrite.index : undefined,
  }));
  const selected = chosen && moment.inFlight.has(chosen) ? chosen : undefined;
  const isCrowded = moment.inFlight.size > UNCROWDED_MAX;
  const cancel = (): void => {
    setChosen(undefined);
    setPicked(undefined);
  };
  useKeys(selected || picked ? { Escape: cancel } : {});
  const onProcess = useCallback(
    (id: Id) => {
      setChosen(undefined);
      if (!picked) onFocus(id);
      else
        setPicked(picked.includes(id) ? picked.filter((other) => other !== id) : [...picked, id]);
    },
    [picked, onFocus],
  );
  const actions = canSteer(branch) && (
    <Actions
      {...shown}
      {...{ next, selected, picked }}
      onPartition={() => setPicked([focus])}
      onCancel={cancel}
      act={(move) => {
        cancel();
        void lab.act(move);
      }}
    />
  );
  const key = (
    <Key
      {...{ branch, moment, focus, appearances, isCrowded }}
      hasWaits={waits.some(({ on }) => on)}
      isTree={layout?.isTree}
      hasBadges={layout?.lines === 0}
    />
  );
  return (
    <Panel name="network" title="Network" tools={key} footer={actions}>
      <div className="frame" ref={frame}>
        {layout && (
          <NetworkFigure
            {...shown}
            {...{ layout, appearances, selected, isCrowded, onProcess }}
            culprits={culpritsOf(branch, moment, section)}
            picked={picked ?? []}
            onMessage={setChosen}
          />
        )}
      </div>
    </Panel>
  );
}
