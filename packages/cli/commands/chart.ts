import type { Command } from 'commander';
import type { AnyStateMachine } from 'xstate';
import { isMachine, machinesIn, QuorateError, suggest, type Algorithm } from '../../core/index.js';
import { chartJson, chartMermaid, chartSvg, layoutChart } from '../../render/index.js';
import { slideChart } from '../../render/chart/fitting.js';
import { sideBySide } from '../../render/chart/roles.js';
import { addFigureFlags, writeFigure, formatOf, type FigureFlags } from '../output/figure.js';
import { checkOutput } from '../files.js';
import { addTarget, withTarget, type TargetFlags } from '../input/target.js';

const FORMATS = ['mermaid', 'svg', 'json'] as const;

interface Flags extends TargetFlags, FigureFlags {
  descriptions: boolean;
  slide?: boolean;
  role?: string;
  actor?: string;
}

function machineOf({ name, machine, roles }: Algorithm, role: string | undefined): AnyStateMachine {
  if (role === undefined) return machine ?? sideBySide(name, roles!);
  const names = Object.keys(roles ?? {});
  const found = names.find((each) => each.toLowerCase() === role.trim().toLowerCase());
  if (found !== undefined) return roles![found].machine;
  const known = roles ? `The roles are: ${names.join(', ')}.` : `"${name}" has no roles.`;
  throw new QuorateError(`--role: there is no role "${role}". ${known}`);
}

function childOf(machine: AnyStateMachine, name: string): AnyStateMachine {
  const children = machinesIn(machine)
    .flatMap(({ implementations }) => Object.entries(implementations.actors))
    .filter(([, logic]) => isMachine(logic));
  const found = children.find(([key]) => key === name);
  if (found) return found[1] as AnyStateMachine;
  const names = children.map(([key]) => key);
  throw new QuorateError(`--actor: there is no child machine "${name}". ${suggest(name, names)}`);
}

export function define(command: Command): void {
  addFigureFlags(addTarget(command), FORMATS)
    .description('Draws the statechart from the machine itself, as Mermaid, SVG or XState JSON.')
    .option('--role <name>', 'draw only this role; by default, all side by side')
    .option('--actor <name>', 'draw the child machine that has this name in setup')
    .option('--no-descriptions', "leave the states' descriptions out of the SVG")
    .option('--slide', 'fit the SVG to a slide; a large chart keeps only its states and events')
    .action((name: string, flags: Flags) =>
      withTarget(name, flags, async ({ algorithm, files }) => {
        const root = machineOf(algorithm, flags.role);
        const machine = flags.actor === undefined ? root : childOf(root, flags.actor);
        const format = formatOf(flags, FORMATS);
        if (flags.output !== undefined) checkOutput(flags.output, files);
        const writers = {
          mermaid: () => chartMermaid(machine),
          svg: async () =>
            chartSvg(flags.slide ? await slideChart(machine) : await layoutChart(machine, flags)),
          json: () => chartJson(machine),
        };
        writeFigure(await writers[format](), format, flags);
      }),
    );
}
