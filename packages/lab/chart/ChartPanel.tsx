import { Download, FoldVertical, UnfoldVertical, ZoomIn, ZoomOut } from 'lucide-react';
import { useMemo, useState, type ReactNode } from 'react';
import type { AnyStateMachine, AnyStateNode, AnyTransitionDefinition, StateValue } from 'xstate';
import { sentenceCase, type Algorithm } from '../../core/index.js';
import { fittedChart, SLIDE, type Moment } from '../../render/chart/fitting.js';
import { rowOf, rowText } from '../../render/chart/outline.js';
import {
  chartJson,
  chartMermaid,
  chartSvg,
  layoutChart,
  transitionKey,
} from '../../render/index.js';
import type { ChartSvgOptions } from '../../render/index.js';
import type { Child } from '../../semantics/index.js';
import { download, pngOf } from '../browser/download.js';
import { currentTheme } from '../browser/theme.js';
import { storedBy, type SectionSnapshot } from '../model/process-snapshot.js';
import { IconButton, Menu } from '../ui/controls.js';
import { Panel } from '../ui/Panel.js';
import { ActorTabs } from './ActorTabs.js';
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

/** The parts of a split chart are machines of their own, with the id of the whole. */
const isOf =
  ({ id }: AnyStateMachine) =>
  ({ source }: AnyTransitionDefinition): boolean =>
    source.machine.id === id;

/** Of a parallel chart, the first region that changed state, or else that took a transition. */
function movedRegion(
  { root }: AnyStateMachine,
  transitions: readonly AnyTransitionDefinition[],
): AnyStateNode | undefined {
  if (root.type !== 'parallel') return undefined;
  const regions = Object.values(root.states);
  const source = (transitions.find(({ target }) => target) ?? transitions[0])?.source;
  return regions.find(({ key }) => key === source?.path[0]) ?? regions[0];
}

function exportsOf(
  machine: AnyStateMachine,
  name: string,
  moment: Moment,
): Record<string, () => unknown> {
  const lit = {
    active: moment.states.map(({ id }) => id),
    taken: moment.transitions.map(transitionKey),
  };
  const svgOf = async (options?: ChartSvgOptions): Promise<string> =>
    chartSvg(await layoutChart(machine), { ...options, theme: currentTheme() });
  const slide = async (): Promise<string> =>
    chartSvg((await fittedChart(machine, SLIDE, moment)).layout, { ...lit, theme: currentTheme() });
  return {
    SVG: async () => download(`${name}.svg`, await svgOf()),
    'SVG, lit as now': async () => download(`${name}.svg`, await svgOf(lit)),
    'SVG, folded for a slide': async () => download(`${name}.svg`, await slide()),
    PNG: async () => download(`${name}.png`, await pngOf(await svgOf())),
    'PNG, lit as now': async () => download(`${name}.png`, await pngOf(await svgOf(lit))),
    'PNG, folded for a slide': async () => download(`${name}.png`, await pngOf(await slide())),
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

interface Shown extends Pick<SectionSnapshot, 'state' | 'context' | 'previous'> {
  machine: AnyStateMachine;
  child?: Child;
}

/** The actor at `address`. By default, a child that moved while its process's own chart did not. */
function actorIn(
  instance: SectionSnapshot,
  machine: AnyStateMachine,
  moved: readonly AnyTransitionDefinition[],
  address?: string,
): Shown {
  const before = (child: Child): Child | undefined =>
    instance.previousChildren?.find((each) => each.address === child.address);
  const charts = instance.children?.filter((child) => child.machine && child.running) ?? [];
  const movers = charts.filter((child) => moved.some(isOf(child.machine!)));
  const mover = movers.find((child) => before(child)?.snapshot !== child.snapshot) ?? movers[0];
  const child =
    address === undefined
      ? moved.some(isOf(machine))
        ? undefined
        : mover
      : charts.find((each) => each.address === address);
  if (!child) return { ...instance, machine };
  const { value, context } = child.snapshot;
  return {
    machine: child.machine!,
    child,
    state: value,
    context,
    previous: before(child)?.snapshot.context,
  };
}

export function ChartPanel(props: TabsProps & { algorithm: Algorithm }): ReactNode {
  const { branch, algorithm, moment, section, focus } = props;
  const [level, setLevel] = useState<number>();
  const [address, setAddress] = useState<string>();
  const own = branch.machineOf(focus)!;
  const process = moment.processes.find(({ id }) => id === focus)!;
  const instance = process.status === 'crashed' ? undefined : process.instances[section];
  const fresh = instance?.step === moment.position - 1;
  const moved = (instance && branch.reactions[instance.step]?.transitions) ?? [];
  const actor = instance && actorIn(instance, own, moved, address);
  const { machine = own, child } = actor ?? {};
  const children = instance?.children?.filter(({ running }) => running) ?? [];
  const hasChildren = useMemo(() => branch.reactions.some((each) => each?.children), [branch]);
  const states = actor ? activeStates(machine.root, actor.state) : [machine.root];
  const latest = moved.filter(isOf(machine));
  const transitions = fresh ? latest : [];
  const region = movedRegion(machine, latest);
  const name = [algorithm.name, child?.name ?? branch.roleOf(focus)].filter(Boolean).join('-');
  const stored = storedBy(process, section, algorithm.durable);
  const tools = (
    <>
      <Zoom level={level} onChange={setLevel} />
      <Menu
        icon={Download}
        label="Export the statechart"
        items={exportsOf(machine, name, { states, region, transitions })}
      />
    </>
  );
  const footer = actor ? (
    <div className="details" tabIndex={0} role="group" aria-label="State and context">
      <p className="standing">
        {transitions.map((transition, nth) => (
          <code key={nth}>{rowText(rowOf(transition))}</code>
        ))}
        {states
          .filter(({ type }) => type === 'atomic' || type === 'final')
          .filter(({ path }) => !region || path[0] === region.key)
          .map(({ id, key, description }) => (
            <span key={id}>
              <strong>{key}</strong> {description}
            </span>
          ))}
      </p>
      <ContextList instance={actor} fresh={fresh} />
    </div>
  ) : (
    <div className="details" tabIndex={0} role="group" aria-label="Stored context">
      <p className="standing">
        {sentenceCase(branch.nameOf(focus))} has crashed.{' '}
        {Object.keys(stored).length > 0 ? 'Only what it stored is left:' : 'It has stored nothing.'}
      </p>
      <ContextList instance={{ context: stored }} fresh={false} className="stored" />
    </div>
  );
  return (
    <Panel
      name="chart"
      title={`Statechart of ${child ? child.address : algorithm.standalone ? own.id : branch.nameOf(focus)}`}
      tools={tools}
      footer={footer}
    >
      <ProcessTabs
        {...props}
        pinned={props.pinned || address !== undefined}
        onFollow={() => {
          setAddress(undefined);
          props.onFollow();
        }}
      >
        {(hasChildren || children.length > 0) && (
          <ActorTabs name={own.id} actors={children} shown={child} onChoose={setAddress} />
        )}
      </ProcessTabs>
      <ChartFigure
        {...{ machine, states, region, transitions }}
        zoom={level === undefined ? undefined : ZOOMS[level]}
      />
    </Panel>
  );
}
