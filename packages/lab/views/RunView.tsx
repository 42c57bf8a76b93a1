/** Three views of one moment of a run. */
import { useCallback, useMemo, useState, type ReactNode } from 'react';
import { diagramOf } from '../../core/causality/from-trace.js';
import { nodeOf, type Id } from '../../core/index.js';
import type { Branch } from '../model/branch.js';
import type { RunDocument } from '../model/document.js';
import { NetworkPanel } from '../network/NetworkPanel.js';
import { ChartPanel } from '../chart/ChartPanel.js';
import { DiagramPanel } from '../diagram/DiagramPanel.js';
import { useLab, useNextMoves, useStepped } from '../ui/hooks.js';
import { SidePanel } from '../side/SidePanel.js';
import { Summary } from './Summary.js';
import { PlaybackBar } from './PlaybackBar.js';

interface Props {
  doc: RunDocument;
  position: number;
  playing: boolean;
}

const CLOCKS: Partial<Record<string, 'lamport' | 'vector'>> = {
  'lamport-clock': 'lamport',
  'vector-clock': 'vector',
};

export function RunView({ doc, position, playing }: Props): ReactNode {
  const { branch } = doc;
  const { algorithm, trace, timeline } = branch;
  const lab = useLab();
  const moment = useMemo(() => timeline.at(position), [timeline, position]);
  const diagram = useMemo(() => diagramOf(trace), [trace]);
  const [next, animated] = [useNextMoves(branch, position), useStepped(position)];

  // A tab of the chart pins its process. A click in the network holds only until the next step.
  const [pinned, setPinned] = useState<Id>();
  const [pointed, setPointed] = useState<{ position: number; id?: Id; section?: number }>();
  const [selection, setSelection] = useState<{ branch: Branch; event?: number }>();
  const here = pointed?.position === position ? pointed : undefined;
  const step = trace.steps[Math.max(0, position - 1)];
  const { nodes, sections } = trace.scenario;
  const wanted = [here?.id, pinned, step && nodeOf(step), nodes[0]];
  const focus = wanted.find((id) => id !== undefined && nodes.includes(id))!;
  const latest = step ? timeline.sectionOf(step) : 0;
  const section = Math.min(here?.section ?? latest, Math.max(0, sections.length - 1));
  const shown = { branch, moment, section, focus };
  const point = useCallback(
    (id: Id) => setPointed({ position: lab.state.position, id, section }),
    [lab, section],
  );
  const pin = (id: Id | undefined): void => {
    setPinned(id);
    setPointed({ position, section });
  };
  const select = (event: number | undefined): void => {
    setSelection({ branch, event });
    if (event !== undefined) lab.seek(diagram.events[event].step! + 1);
  };
  const broken = trace.violation && position === trace.steps.length;
  return (
    <>
      <Summary doc={doc} position={position} />
      <main className={`run ${algorithm ? '' : 'chartless'} ${broken ? 'broken' : ''}`}>
        <NetworkPanel {...shown} {...{ next, animated }} onFocus={point} />
        <SidePanel {...{ branch, position, next }} />
        {algorithm && (
          <ChartPanel
            {...shown}
            algorithm={algorithm}
            pinned={pinned !== undefined}
            onFocus={pin}
            onSection={(chosen) => setPointed({ position, id: focus, section: chosen })}
          />
        )}
        <DiagramPanel
          {...{ diagram, position }}
          name={trace.algorithm}
          timestamps={CLOCKS[trace.algorithm]}
          selected={selection?.branch === branch ? selection.event : undefined}
          onSelect={select}
        />
      </main>
      <PlaybackBar {...{ doc, position, playing }} />
    </>
  );
}
