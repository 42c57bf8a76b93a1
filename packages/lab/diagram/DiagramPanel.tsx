import { Download } from 'lucide-react';
import { useMemo, useState, type ReactNode } from 'react';
import { eventAddress, type Diagram } from '../../core/causality/diagram.js';
import type { Causality } from '../../core/causality/causality.js';
import { formatNumber } from '../../core/format-number.js';
import { diagramMermaid, diagramSvg, layoutDiagram, mermaidWarning } from '../../render/index.js';
import type { Timestamps } from '../../render/index.js';
import { download } from '../browser/download.js';
import { Menu, Segments } from '../ui/controls.js';
import { DiagramFigure } from './DiagramFigure.js';
import { useKeys, useLab } from '../ui/hooks.js';
import { Panel } from '../ui/Panel.js';

interface Props {
  /** For exported files. */
  name: string;
  diagram: Diagram;
  /** In a run. Without it, the diagram has the stage to itself. */
  position?: number;
  timestamps?: Timestamps;
  selected?: number;
  onSelect(event: number | undefined): void;
}

const STAMPS = { none: 'No stamps', lamport: 'Lamport', vector: 'Vector' };
/** The most processes whose lanes have captions at first. */
const CAPTIONED_MAX = { run: 4, alone: 12 };
const VECTORS_MAX = 100;

function Census({ causality, selected }: { causality: Causality; selected: number }): ReactNode {
  const counts = useMemo(() => {
    const tally = { before: 0, after: 0, concurrent: 0, equal: 0 };
    causality.diagram.events.forEach((_, event) => tally[causality.compare(event, selected)]++);
    return tally;
  }, [causality, selected]);
  return (
    <span className="aside census">
      <strong>{eventAddress(causality.diagram, selected)}</strong> {formatNumber(counts.before)}{' '}
      past · {formatNumber(counts.after)} future · {formatNumber(counts.concurrent)} concurrent
    </span>
  );
}

export function DiagramPanel({
  name,
  diagram,
  position,
  selected,
  onSelect,
  ...first
}: Props): ReactNode {
  const lab = useLab();
  const alone = position === undefined;
  const [stamps, setStamps] = useState(first.timestamps ?? 'none');
  const [captions, setCaptions] = useState<boolean>();
  const count = diagram.processes.length;
  const compact = !(captions ?? count <= CAPTIONED_MAX[alone ? 'alone' : 'run']);
  const timestamps = stamps === 'vector' && count > VECTORS_MAX ? 'lamport' : stamps;
  const layout = useMemo(
    () => layoutDiagram(diagram, { timestamps, compact }),
    [diagram, timestamps, compact],
  );
  useKeys(selected === undefined ? {} : { Escape: () => onSelect(undefined) });
  const exports = {
    SVG: () => download(`${name}-diagram.svg`, diagramSvg(layout, { selected })),
    'SVG, up to this step': alone
      ? undefined
      : () => download(`${name}-diagram.svg`, diagramSvg(layout, { selected, position })),
    Mermaid: () => {
      const text = diagramMermaid(diagram, { timestamps });
      const warning = mermaidWarning(text);
      if (warning) lab.notify({ tone: 'info', title: 'Too long for Mermaid', text: warning });
      download(`${name}-diagram.mmd`, text);
    },
    'ShiViz log': async () =>
      download(`${name}.log`, (await import('../../formats/shiviz.js')).writeLog(diagram)),
  };
  const { vector, ...scalar } = STAMPS;
  const tools = (
    <>
      {selected !== undefined && <Census causality={layout.causality} selected={selected} />}
      <div className="segments">
        <button aria-pressed={!compact} onClick={() => setCaptions(compact)}>
          Captions
        </button>
      </div>
      <Segments<Timestamps>
        label="Timestamps"
        names={count > VECTORS_MAX ? scalar : { ...scalar, vector }}
        value={timestamps}
        onChange={setStamps}
      />
      <Menu icon={Download} label="Export the diagram" items={exports} />
    </>
  );
  return (
    <Panel name="diagram" title="Space-time" tools={tools}>
      <DiagramFigure {...{ layout, position, selected, onSelect }} whole={alone} />
    </Panel>
  );
}
