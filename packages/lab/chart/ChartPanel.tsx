import { Download, FoldVertical, UnfoldVertical, ZoomIn, ZoomOut } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { AnyStateMachine, AnyStateNode, AnyTransitionDefinition, StateValue } from 'xstate';
import type { Algorithm } from '../../core/index.js';
import { isWithin, rowOf, rowText } from '../../render/chart/outline.js';
import {
  chartJson,
  chartMermaid,
  chartSvg,
  layoutChart,
  transitionKey,
} from '../../render/index.js';
import type { ChartSvgOptions } from '../../render/index.js';
import { download, pngOf } from '../browser/download.js';
import { currentTheme } from '../browser/theme.js';
import { IconButton, Menu } from '../ui/controls.js';
import { Panel } from '../ui/Panel.js';
import { ChartFigure } from './ChartFigure.js';
import { ContextList } from './ContextList.js';
import { ProcessTabs, type TabsProps } from './ProcessTabs.js';

/** The scales of the whole chart. The first fits it to the panel. */
const ZOOMS = [0, 0.7, 1, 1.3, 1.7];
const ACTUAL_SIZE = ZOOMS.indexOf(1);

/** The active states, outermost first. */
function activeStates(state: AnyStateNode, value: StateValue | undefined): AnyStateNode[] {
  const inner = typeof value === 'string' ? { [value]: undefined } : (value ?? {});
  return [
    state,
    ...Object.entries(inner).flatMap(([key, rest]) => activeStates(state.states[key], rest)),
  ];
}

/** Of a parallel chart, the first region that changed state, or else that took a transition. */
function movedRegion(
  { root }: AnyStateMachine,
  transitions: readonly AnyTransitionDefinition[],
): AnyStateNode | undefined {
  if (root.type !== 'parallel') return undefined;
  const regions = Object.values(root.states);
  const source = (transitions.find(({ target }) => target) ?? transitions[0])?.source;
  return regions.find((region) => isWithin(source, region)) ?? regions[0];
}

function exportsOf(
  machine: AnyStateMachine,
  name: string,
  lit: ChartSvgOptions,
): Record<string, () => unknown> {
  const svgOf = async (options?: ChartSvgOptions): Promise<string> =>
    chartSvg(await layoutChart(machine), { ...options, theme: currentTheme() });
  return {
    SVG: async () => download(`${name}.svg`, await svgOf()),
    'SVG, lit as now': async () => download(`${name}.svg`, await svgOf(lit)),
    PNG: async () => download(`${name}.png`, await pngOf(await svgOf())),
    'PNG, lit as now': async () => download(`${name}.png`, await pngOf(await svgOf(lit))),
    Mermaid: () => download(`${name}.mmd`, chartMermaid(machine)),
    'XState JSON': () => download(`${name}.json`, chartJson(machine)),
  };
}

function Zoom({ level, onChange }: { level?: number; onChange(level?: number): void }): ReactNode {
  const isWhole = level !== undefined;
  return (
    <>
      <IconButton
        icon={isWhole ? FoldVertical : UnfoldVertical}
        label={isWhole ? 'Fold to fit' : 'Unfold the whole chart'}
        onClick={() => onChange(isWhole ? undefined : ACTUAL_SIZE)}
      />
      <IconButton
        icon={ZoomOut}
        label="Zoom out"
        disabled={level === 0}
        onClick={() => onChange(isWhole ? level - 1 : 0)}
      />
      <IconButton
        icon={ZoomIn}
        label="Zoom in"
        disabled={level === ZOOMS.length - 1}
        onClick={() => onChange((level ?? ACTUAL_SIZE) + 1)}
      />
    </>
  );
}

export function ChartPanel(props: TabsProps & { algorithm: Algorithm }): ReactNode {
  const { branch, algorithm, moment, section, focus } = props;
  const [machine, { name }] = [branch.machineOf(focus)!, algorithm];
  const [level, setLevel] = useState<number>();
  const process = moment.processes.find(({ id }) => id === focus)!;
  const instance = process.status === 'crashed' ? undefined : process.instances[section];
  const fresh = instance?.step === moment.position - 1;
  const states = instance ? activeStates(machine.root, instance.state) : [machine.root];
  const latest = (instance && branch.reactions[instance.step]?.transitions) ?? [];
  const transitions = fresh ? latest : [];
  const taken = transitions.map(transitionKey);
  const active = states.map(({ id }) => id);
  const tools = (
    <>
      <Zoom level={level} onChange={setLevel} />
      <Menu
        icon={Download}
        label="Export the statechart"
        items={exportsOf(machine, name, { active, taken })}
      />
    </>
  );
  const footer = instance ? (
    <div className="details" tabIndex={0} role="group" aria-label="State and context">
      <p className="standing">
        {transitions.map((transition, nth) => (
          <code key={nth}>{rowText(rowOf(transition))}</code>
        ))}
        {states
          .filter(({ type }) => type === 'atomic' || type === 'final')
          .map(({ id, key, description }) => (
            <span key={id}>
              <strong>{key}</strong> {description}
            </span>
          ))}
      </p>
      <ContextList instance={instance} fresh={fresh} />
    </div>
  ) : (
    <p className="details standing">{branch.nameOf(focus)} has crashed, so it has no state.</p>
  );
  return (
    <Panel
      name="chart"
      title={`Statechart of ${branch.nameOf(focus)}`}
      tools={tools}
      footer={footer}
    >
      <ProcessTabs {...props} />
      <ChartFigure
        {...{ machine, states, taken }}
        region={movedRegion(machine, latest)}
        zoom={level === undefined ? undefined : ZOOMS[level]}
      />
    </Panel>
  );
}
