import { rolesOf } from '../../core/index.js';
import type { Command } from 'commander';
import { chartJson, chartMermaid, chartSvg, layoutChart } from '../../render/index.js';
import { addFigureFlags, writeFigure, formatOf, type FigureFlags } from '../output/figure.js';
import { checkOutput } from '../files.js';
import { addTarget, withTarget, type TargetFlags } from '../input/target.js';

const FORMATS = ['mermaid', 'svg', 'json'] as const;

interface Flags extends TargetFlags, FigureFlags {
  descriptions: boolean;
}

export function define(command: Command): void {
  addFigureFlags(addTarget(command), FORMATS)
    .description('Draws the statechart from the machine itself, as Mermaid, SVG or XState JSON.')
    .option('--no-descriptions', "leave the states' descriptions out of the SVG")
    .action((name: string, flags: Flags) =>
      withTarget(name, flags, async ({ algorithm, files }) => {
        const [{ machine }] = rolesOf(algorithm);
        const format = formatOf(flags, FORMATS);
        if (flags.output !== undefined) checkOutput(flags.output, files);
        const writers = {
          mermaid: () => chartMermaid(machine),
          svg: async () => chartSvg(await layoutChart(machine, flags)),
          json: () => chartJson(machine),
        };
        writeFigure(await writers[format](), format, flags);
      }),
    );
}
