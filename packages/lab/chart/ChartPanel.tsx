import { Download, LocateFixed, ZoomIn, ZoomOut } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { processName, rolesOf, type Algorithm, type Id } from '../../core/index.js';
import {
  chartJson,
  chartMermaid,
  chartSvg,
  layoutChart,
  transitionKey,
} from '../../render/index.js';
import { download } from '../browser/download.js';
import type { Branch } from '../model/branch.js';
import type { Moment } from '../model/timeline.js';
import { leavesOf, toneOf } from '../network/appearance.js';
import { activeStates, ChartFigure } from './ChartFigure.js';
import { ContextList } from './ContextList.js';
import { IconButton, Menu } from '../ui/controls.js';
import { Panel } from '../ui/Panel.js';

interface Props {
  branch: Branch;
  algorithm: Algorithm;
  moment: Moment;
  section: number;
  focus: Id;
  pinned: boolean;
  onFocus(id: Id | undefined): void;
  onSection(section: number): void;
}

const ZOOMS = [0, 1, 1.25, 1.6, 2];

function Tabs({ branch, moment, section, focus, pinned, onFocus, onSection }: Props): ReactNode {
  const { sections } = branch.trace.scenario;
  return (
    <div className="process-tabs">
      <div role="group" aria-label="Whose chart">
        {moment.processes.map((process) => (
          <button
            key={process.id}
            className={toneOf(process)}
            aria-pressed={process.id === focus}
            title={
              process.status === 'crashed'
                ? 'crashed'
                : leavesOf(process.instances[section]).join(', ')
            }
            onClick={() => onFocus(process.id)}
          >
            {processName(process.id)}
          </button>
        ))}
      </div>
      {sections.length > 1 && (
        <select
          aria-label="Section"
          value={section}
          onChange={({ target }) => onSection(Number(target.value))}
        >
          {sections.map((name, index) => (
            <option key={name} value={index}>
              {name}
            </option>
          ))}
        </select>
      )}
      <IconButton
        icon={LocateFixed}
        label="Follow whoever moves"
        aria-pressed={!pinned}
        onClick={() => onFocus(pinned ? undefined : focus)}
      />
    </div>
  );
}

export function ChartPanel(props: Props): ReactNode {
  const { branch, algorithm, moment, section, focus } = props;
  const { name } = algorithm;
  const [{ machine }] = rolesOf(algorithm);
  const [zoom, setZoom] = useState(1);
  const process = moment.processes.find(({ id }) => id === focus)!;
  const instance = process.status === 'crashed' ? undefined : process.instances[section];
  const fresh = instance?.step === moment.position - 1;
  const states = instance ? activeStates(machine.root, instance.state) : [];
  const active = states.map(({ id }) => id);
  const taken = (fresh && branch.reactions[instance.step]?.transitions.map(transitionKey)) || [];
  const exports = {
    SVG: async () => download(`${name}.svg`, chartSvg(await layoutChart(machine))),
    'SVG, lit as now': async () =>
      download(`${name}.svg`, chartSvg(await layoutChart(machine), { active, taken })),
    Mermaid: () => download(`${name}.mmd`, chartMermaid(machine)),
    'XState JSON': () => download(`${name}.json`, chartJson(machine)),
  };
  const tools = (
    <>
      <IconButton
        icon={ZoomOut}
        label="Zoom out"
        disabled={zoom === 0}
        onClick={() => setZoom(zoom - 1)}
      />
      <IconButton
        icon={ZoomIn}
        label="Zoom in"
        disabled={zoom === ZOOMS.length - 1}
        onClick={() => setZoom(zoom + 1)}
      />
      <Menu icon={Download} label="Export the statechart" items={exports} />
    </>
  );
  const footer = instance ? (
    <>
      <p className="standing">
        {states
          .filter(({ type }) => type === 'atomic' || type === 'final')
          .map(({ id, key, description }) => (
            <span key={id}>
              <strong>{key}</strong> {description}
            </span>
          ))}
      </p>
      <ContextList instance={instance} fresh={fresh} />
    </>
  ) : (
    <p className="standing">{processName(focus)} has crashed, so it has no state.</p>
  );
  return (
    <Panel name="chart" title={`Statechart of ${processName(focus)}`} tools={tools} footer={footer}>
      <Tabs {...props} />
      <ChartFigure machine={machine} active={active} taken={taken} zoom={ZOOMS[zoom]} />
    </Panel>
  );
}
