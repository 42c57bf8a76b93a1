import { isChildEvent, type Message } from '../../core/index.js';
import type { MachineProbe } from '../../core/families/standalone.js';
import { isBuiltIn } from '../../core/xstate/index.js';
import type { Program } from '../process/program.js';
import { deadEndAt } from './dead-ends.js';
import { Moment, type Finding } from './moment.js';
import { staleInputAt } from './races.js';

const found = new WeakMap<Program, Map<string, Finding>>();

/** The finding behind the explanation of a violation. */
export const findingBehind = (program: Program, explanation: string): Finding | undefined =>
  [...(found.get(program)?.values() ?? [])].find(({ message }) => explanation.includes(message));

/** What the built-in properties ask about one state of a plain machine. */
export class Probe extends Moment implements MachineProbe {
  deadEnd(): string | undefined {
    return this.keep(deadEndAt(this));
  }

  staleInput(event: Message): string | undefined {
    if (!this.local.children || !this.isActive || isChildEvent(event) || isBuiltIn(event.type))
      return undefined;
    return this.keep(staleInputAt(this, event));
  }

  private keep(finding: Finding | undefined): string | undefined {
    if (finding)
      found.set(this.program, (found.get(this.program) ?? new Map()).set(finding.message, finding));
    return finding?.message;
  }
}
