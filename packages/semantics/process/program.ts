import type { AnyStateMachine } from 'xstate';
import {
  familyOf,
  handles,
  partsOf,
  type Algorithm,
  type Family,
  type PerSection,
  type Setup,
} from '../../core/index.js';
import { SOURCE_READER } from '../source/reader.js';
import { LeftOut, type LeftOutReport } from '../host/left-out.js';
import { Outside } from '../host/outside.js';

/** A machine, and the events of the host that it listens to. */
export interface Part {
  readonly machine: AnyStateMachine;
  readonly hearsReady: boolean;
  readonly hearsDetector: boolean;
}

/** What a process runs. */
export class Program {
  readonly family: Family;
  /** Present if section 0 is the part of the chart that the other sections share. */
  readonly perSection: PerSection | undefined;
  readonly hearsReady: boolean;
  readonly hearsDetector: boolean;
  readonly outcomes: Algorithm['outcomes'];
  /** Present if the machine is standalone. */
  readonly outside: Outside | undefined;
  private readonly parts: readonly Part[];

  /** A chart is split only if its sections have names. */
  constructor(
    readonly algorithm: Algorithm,
    readonly machine: AnyStateMachine,
    named: boolean,
    readonly leftOut = new LeftOut(algorithm),
  ) {
    const { standalone } = algorithm;
    this.outcomes = algorithm.outcomes;
    this.outside = standalone && new Outside(algorithm, machine, leftOut);
    this.family = familyOf(algorithm);
    this.perSection = named ? algorithm.perSection : undefined;
    const machines = this.perSection ? partsOf(machine, this.perSection) : [machine];
    this.parts = machines.map((part) => ({
      machine: part,
      hearsReady: !standalone && handles(part, 'ready'),
      hearsDetector: !standalone && (handles(part, 'suspect') || handles(part, 'trust')),
    }));
    this.hearsReady = this.parts.some((part) => part.hearsReady);
    this.hearsDetector = this.parts.some((part) => part.hearsDetector);
  }

  partOf(section: number): Part {
    return this.parts[Math.min(section, this.parts.length - 1)];
  }
}

const programs = new WeakMap<Setup, Program[]>();

/** The program of each process of a scenario. */
export function programsOf(setup: Setup): readonly Program[] {
  if (!programs.has(setup)) {
    const named = setup.scenario.sections.length > 0;
    const leftOut = new LeftOut(setup.algorithm, SOURCE_READER);
    const byMachine = new Map<AnyStateMachine, Program>();
    const programAt = (_: unknown, index: number): Program => {
      const machine = setup.machineOf(index);
      if (!byMachine.has(machine))
        byMachine.set(machine, new Program(setup.algorithm, machine, named, leftOut));
      return byMachine.get(machine)!;
    };
    programs.set(setup, setup.members.map(programAt));
  }
  return programs.get(setup)!;
}

/** What the hosts of a scenario have left out so far, as a part of a result. */
export function leftOutOf(setup: Setup): { leftOut?: LeftOutReport } {
  const leftOut = programsOf(setup)[0].leftOut.report();
  return leftOut ? { leftOut } : {};
}
