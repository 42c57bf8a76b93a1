import { z } from 'zod';
import { processName, type Id } from '../core/contract.js';
import type { QuorateError } from '../core/errors.js';
import { SCENARIO_LIMITS } from '../core/scenario/scenario.js';
import {
  TRACE_FORMAT,
  TRACE_VERSION,
  type Sent,
  type Step,
  type Trace,
} from '../core/trace/trace.js';
import { checkLimit, checkValue, type Path } from './document.js';
import { readJson } from './json-text.js';
import { LIMITS } from './limits.js';
import { OPTIONAL_SETTINGS, scenarioSchema } from './scenario-schema.js';
import { isProcess, parseProcess } from './value-parsers.js';

type Refusal = (path: Path, message: string) => QuorateError;

const id = z.int().positive();
const message = z.looseObject({ type: z.string() });
const state: z.ZodType = z.union([
  z.string(),
  z.record(
    z.string(),
    z.lazy(() => state),
  ),
]);
const section = z.string().optional();

const effects = z.strictObject({
  time: z.number().nonnegative(),
  automatic: z.literal(true).optional(),
  state: state.optional(),
  tags: z.array(z.string()).optional(),
  leader: id.nullable().optional(),
  sent: z.array(z.strictObject({ id, to: id, message })).optional(),
  outputs: z.array(message).optional(),
  copy: id.optional(),
  lost: z.array(id).optional(),
});

// prettier-ignore
const stepSchema = z.discriminatedUnion('kind', [
  effects.extend({ kind: z.enum(['application', 'host']), node: id, section, event: message }),
  effects.extend({ kind: z.literal('deliver'), node: id, section, id, from: id, message }),
  effects.extend({ kind: z.literal('timeout'), node: id, section, timer: z.string(), early: z.literal(true).optional() }),
  effects.extend({ kind: z.enum(['loss', 'duplicate']), section, id, from: id, to: id, message }),
  effects.extend({ kind: z.enum(['crash', 'recover', 'restart', 'pause', 'resume']), node: id }),
  effects.extend({ kind: z.literal('partition'), nodes: z.array(id), oneWay: z.boolean().optional() }),
  effects.extend({ kind: z.literal('heal') }),
]);

export const isStep = (value: unknown): boolean => stepSchema.safeParse(value).success;

const envelopeSchema = z.looseObject({ format: z.literal(TRACE_FORMAT), version: id });

const { nodes, ...settings } = scenarioSchema.shape;

const traceSchema = z.strictObject({
  ...envelopeSchema.shape,
  algorithm: z.string(),
  family: z.string(),
  // A trace states every setting, so that a change of defaults cannot change its meaning. The keys
  // are in the order in which they are written.
  scenario: z
    .strictObject({ nodes, roles: z.record(z.string(), z.array(id)), ...settings })
    .omit({ start: true })
    .required()
    .partial({ ...OPTIONAL_SETTINGS, roles: true })
    .refine(
      ({ nodes, requests, delay }) =>
        Array.isArray(nodes) && Array.isArray(requests) && typeof delay === 'object',
      'In a trace, "nodes" and "requests" are lists, and "delay" has a "min" and a "max".',
    ),
  initial: z.array(
    z.strictObject({ node: id, state, tags: z.array(z.string()), outputs: effects.shape.outputs }),
  ),
  steps: z.custom<unknown[]>(Array.isArray, '"steps" must be a list.'),
  verdict: z.enum(['holds', 'violated', 'incomplete']),
  violation: z
    .strictObject({
      kind: z.enum(['safety', 'liveness']),
      property: z.string(),
      explanation: z.string(),
      cycleStart: z.int().nonnegative().optional(),
      step: z.int().nonnegative().optional(),
    })
    .optional(),
});

const PROCESS_KEYS = ['node', 'from', 'to', 'leader'] as const;

/** Someone who edits a trace may write `P1` for 1. */
function numberProcesses(part: unknown): void {
  const fields = Object(part) as Record<string, unknown>;
  for (const key of PROCESS_KEYS) {
    const value = fields[key];
    if (typeof value === 'string' && isProcess(value)) fields[key] = parseProcess(value);
  }
  if (Array.isArray(fields.sent)) fields.sent.forEach(numberProcesses);
}

/** Follows the messages, to find what no run of any algorithm could have done. */
class MessageLedger {
  private readonly inFlight = new Map<number, Sent & { from: Id }>();
  private readonly members: ReadonlySet<unknown>;
  private lastId = 0;
  private now = 0;

  constructor(members: readonly Id[]) {
    this.members = new Set(members);
  }

  nonMember(ids: readonly (Id | undefined)[]): string | undefined {
    const unknown = ids.find((id) => id !== undefined && !this.members.has(id));
    return unknown === undefined
      ? undefined
      : `There is no process ${processName(unknown)} in "nodes".`;
  }

  problemOf(step: Step): string | undefined {
    if (step.time < this.now) return `Time goes back from ${this.now} to ${step.time}.`;
    this.now = step.time;
    const node = 'node' in step ? step.node : undefined;
    const problem =
      this.nonMember(step.kind === 'partition' ? step.nodes : [node]) ??
      ('message' in step ? this.receive(step) : undefined);
    if (problem) return problem;
    for (const sent of step.sent ?? []) {
      if (node === undefined) return `A ${step.kind} cannot send.`;
      const refused = this.nonMember([sent.to]) ?? this.send({ ...sent, from: node });
      if (refused) return refused;
    }
    const phantom = step.lost?.find((id) => !this.inFlight.delete(id));
    return phantom === undefined ? undefined : `Message ${phantom} is lost, but is not in flight.`;
  }

  private send(sent: Sent & { from: Id }): string | undefined {
    if (sent.id <= this.lastId) return `Message ${sent.id} is sent twice, or out of turn.`;
    this.inFlight.set((this.lastId = sent.id), sent);
    return undefined;
  }

  private receive(step: Extract<Step, { message: unknown }>): string | undefined {
    const sent = this.inFlight.get(step.id);
    if (!sent) {
      return step.id > this.lastId
        ? `Message ${step.id} has not been sent yet.`
        : `Message ${step.id} is received twice, or after it was lost. Remove one of the two steps.`;
    }
    if (sent.from !== step.from || sent.to !== (step.kind === 'deliver' ? step.node : step.to)) {
      return `Message ${step.id} went from ${processName(sent.from)} to ${processName(sent.to)}.`;
    }
    if (step.kind === 'deliver') this.inFlight.delete(step.id);
    return step.copy === undefined ? undefined : this.send({ ...sent, id: step.copy });
  }
}

/** A formatter or a database may reorder keys, and the order of the roles follows from "nodes". */
function sortRoles(scenario: Trace['scenario']): void {
  if (!scenario.roles) return;
  const place = ([, ids]: [string, readonly Id[]]): number => scenario.nodes.indexOf(ids[0]);
  scenario.roles = Object.fromEntries(
    Object.entries(scenario.roles).sort((a, b) => place(a) - place(b)),
  );
}

function checkSteps({ scenario, initial, steps, violation }: Trace, error: Refusal): void {
  const ledger = new MessageLedger(scenario.nodes);
  const nonMember = ledger.nonMember(initial.map(({ node }) => node));
  if (nonMember) throw error(['initial'], nonMember);
  const listed = Object.values(scenario.roles ?? { all: scenario.nodes }).flat();
  if (String(listed) !== String(scenario.nodes)) {
    throw error(
      ['scenario', 'roles'],
      '"roles" must list each of "nodes" once, in the same order.',
    );
  }
  steps.forEach((step, index) => {
    numberProcesses(step);
    if (!isStep(step)) {
      const refuse: Refusal = (path, message) =>
        error(['steps', index, ...path], `Step ${index + 1}: ${message.replace('The file', 'It')}`);
      checkValue(step, stepSchema, refuse);
    }
    const problem = ledger.problemOf(step);
    if (problem) throw error(['steps', index], `Step ${index + 1}: ${problem}`);
  });
  if ((violation?.cycleStart ?? 0) > steps.length) {
    throw error(['violation', 'cycleStart'], 'The cycle begins after the last step.');
  }
}

/** A trace, and a way to name the line of any part of it. */
export function readTraceDocument(text: string, file: string): { trace: Trace; error: Refusal } {
  checkLimit(file, text.length, LIMITS.logLength, 'characters');
  const { value, error } = readJson(text, file);
  const { version, initial } = checkValue(value, envelopeSchema, error);
  if (version > TRACE_VERSION) {
    const versions = `format version ${version}, and this Quorate reads up to ${TRACE_VERSION}`;
    throw error(['version'], `The trace has ${versions}. Update Quorate to open it.`);
  }
  if (Array.isArray(initial)) {
    checkLimit(file, initial.length, SCENARIO_LIMITS.nodes, 'processes');
    initial.forEach(numberProcesses);
  }
  const trace = checkValue(value, traceSchema, error) as Trace;
  checkLimit(file, trace.scenario.nodes.length, SCENARIO_LIMITS.nodes, 'processes');
  checkLimit(file, trace.steps.length, LIMITS.steps, 'steps');
  sortRoles(trace.scenario);
  checkSteps(trace, error);
  return { trace, error };
}

/**
 * Reads a saved trace. Its `algorithm` is only a name: nothing is loaded or run.
 *
 * @param file The name to use in messages.
 * @throws {QuorateError} for a newer format, and for steps that no run could have.
 */
export const readTrace = (text: string, file: string): Trace => readTraceDocument(text, file).trace;
