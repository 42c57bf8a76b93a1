/** A counterexample as a test that needs only XState and the machine. */
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import type { CheckResult } from '../../check/check.js';
import {
  CHILD_EVENT,
  QuorateError,
  type Algorithm,
  type Message,
  type Step,
  type Trace,
} from '../../core/index.js';
import { quoted } from '../../core/source-text.js';
import { fromStored, isStoredAs, toStored } from '../../core/values/index.js';
import { originOf } from '../../loader/load.js';
import { actorOf, withAssertion } from './test-assertions.js';
import { TEST_HARNESS } from '../../core/xstate/test-harness.js';
import { machineSource, sourceOf } from './value-source.js';

const TAKEN = ['start', 'app', 'machine', 'test', 'expect', 'createActor', 'fromTransition'];

/** Vitest has no globals unless it is told to. */
function usesVitest(folder: string): boolean {
  const manifest = join(folder, 'package.json');
  const runner =
    existsSync(manifest) && /"(vitest|jest)"\s*:/.exec(readFileSync(manifest, 'utf8'))?.[1];
  return runner ? runner === 'vitest' : dirname(folder) !== folder && usesVitest(dirname(folder));
}

/** A trace holds no functions, so a value is looked up among those that the check could choose. */
function valueIn({ standalone, outcomes = {} }: Algorithm, stored: unknown): unknown {
  const { events = [], childEvents = {}, samples } = standalone!;
  const lists = [
    events,
    samples?.events,
    ...Object.values(childEvents),
    ...Object.values(outcomes).flatMap(Object.values),
  ];
  const { $nth = 1, ...rest } = Object(stored);
  const alike = lists
    .filter(Array.isArray)
    .flat()
    .filter((value) => isStoredAs($nth > 1 ? rest : stored, toStored(value)));
  return alike[$nth - 1] ?? fromStored(stored);
}

function callOf(algorithm: Algorithm, event: Message): string {
  const source = (stored: unknown): string => sourceOf(valueIn(algorithm, stored), 2);
  const { name, nth } = actorOf(event);
  const call = (method: string, stored: unknown): string =>
    `app.${method}(${[quoted(name), source(stored), ...(nth ? [nth] : [])].join(', ')});`;
  switch (event.type) {
    case CHILD_EVENT.done:
      return call('resolve', event.output);
    case CHILD_EVENT.error:
      return call('reject', event.error);
    case CHILD_EVENT.next:
      return call('emit', event.value);
    case CHILD_EVENT.send:
      return call('sendBack', event.event);
    case CHILD_EVENT.receive:
      return call('sendTo', event.event);
    default:
      return `app.send(${source(event)});`;
  }
}

function linesOf(algorithm: Algorithm, steps: readonly Step[]): string[] {
  return steps.flatMap((step, n) => {
    if (step.automatic) return [];
    const wait = step.time > (steps[n - 1]?.time ?? 0) ? [`app.waitUntil(${step.time});`] : [];
    if (step.kind === 'timeout') return [...wait, `app.fireTimer(${step.time});`];
    if ('event' in step) return [...wait, callOf(algorithm, step.event)];
    throw new QuorateError(`--test: A test cannot replay a ${step.kind}. Check without --faults.`);
  });
}

function inputOf({ standalone }: Algorithm, { scenario }: Trace): unknown {
  if ('input' in standalone!) return standalone.input;
  return standalone!.samples?.inputs?.[Number(scenario.inputs?.[1]?.sample ?? 0)];
}

export async function testFile(
  algorithm: Algorithm,
  result: CheckResult,
  file: string,
): Promise<string> {
  const [trace, { property, explanation }] = [result.trace!, result.violation!];
  const { statement, expression } = await machineSource(originOf(algorithm)!, file, TAKEN);
  const skipped = (result.leftOut?.actions ?? []).filter(
    (name) => name in algorithm.machine!.implementations.actions,
  );
  const actions = sourceOf(Object.fromEntries(skipped.map((name) => [name, () => {}])), 4);
  const input = inputOf(algorithm, trace);
  const body = [
    `const machine = ${expression}${skipped.length > 0 ? `.provide({\n    actions: ${actions},\n  })` : ''};`,
    `const app = start(machine${input === undefined ? '' : `, ${sourceOf(input, 2)}`});`,
    ...withAssertion(linesOf(algorithm, trace.steps), {
      algorithm,
      result,
      lineOf: (event) => callOf(algorithm, event),
    }),
  ].map((line) => line && `  ${line}`);
  const imported = [
    'createActor',
    ...(body.join().includes('createEmptyActor') ? ['createEmptyActor'] : []),
    'fromTransition',
  ];
  return [
    ...(/\.[cm]?tsx?$/i.test(file) ? ['// @ts-nocheck'] : []),
    ...(usesVitest(dirname(resolve(file))) ? ["import { expect, test } from 'vitest';"] : []),
    `import { ${imported.join(', ')} } from 'xstate';`,
    statement,
    '',
    ...explanation
      .split(/[\n\r\u2028\u2029]|(?<=\.) (?=[A-Z])/)
      .map((sentence) => `// ${sentence}`),
    `test(${quoted(`${algorithm.name}: ${property}`)}, () => {`,
    ...body,
    '});',
    '',
    TEST_HARNESS,
  ].join('\n');
}
