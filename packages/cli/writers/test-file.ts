/** A counterexample as a test that needs only XState and the machine. */
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import type { CheckResult } from '../../check/check.js';
import {
  CHILD_EVENT,
  isMachine,
  QuorateError,
  type Algorithm,
  type Message,
  type Step,
  type Trace,
} from '../../core/index.js';
import { keyText, quoted } from '../../core/source-text.js';
import { fromStored, isStoredAs, toStored } from '../../core/values/stored.js';
import { originOf } from '../../loader/load.js';
import { READ } from '../../semantics/ambient/readings.js';
import { actorOf, withAssertion } from './test-assertions.js';
import { TEST_HARNESS } from '../../core/xstate/test-harness.js';
import { machineSource, sourceOf } from './value-source.js';

const XSTATE_NAMES = ['createActor', 'createEmptyActor', 'fromPromise', 'fromTransition'];
const TAKEN = [
  ...XSTATE_NAMES,
  ...'start app machine test expect answers random before events known added holds'.split(' '),
];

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

const drawIn = (step: Step | undefined): Message | undefined =>
  step?.kind === 'host' && step.event.type === 'drawn' ? step.event : undefined;

/** The guards that only throw. The check has tried both answers. */
const placeholdersOf = ({ machine }: Algorithm): string[] =>
  Object.entries(machine!.implementations.guards).flatMap(([name, guard]) =>
    Object(guard).isPlaceholder ? [name] : [],
  );

function linesOf(algorithm: Algorithm, steps: readonly Step[]): string[] {
  let now = 0;
  return steps.flatMap((step, n) => {
    if (step.automatic || drawIn(step)) return [];
    // What a step draws comes after it in a trace, and it may turn out to happen later.
    const end = steps.findIndex((other, m) => m > n && !drawIn(other));
    const own = steps.slice(n, end < 0 ? undefined : end);
    const { time } = own.at(-1)!;
    const before = [
      ...(time > now && step.kind !== 'timeout' ? [`app.waitUntil(${time});`] : []),
      ...own
        .flatMap((each) => drawIn(each) ?? [])
        .filter(({ name }) => placeholdersOf(algorithm).includes(String(name)))
        .map(({ name, value }) => `answers[${quoted(String(name))}] = ${value === 1};`),
    ];
    now = time;
    if (step.kind === 'timeout') return [...before, `app.fireTimer(${time});`];
    if ('event' in step) return [...before, callOf(algorithm, step.event)];
    throw new QuorateError(`--test: A test cannot replay a ${step.kind}. Check without --faults.`);
  });
}

/** What the application would supply, and the actions that the check did not call. */
function providedIn(algorithm: Algorithm, { leftOut }: CheckResult): string {
  const { implementations, config } = algorithm.machine!;
  const made = originOf(algorithm)!.file.machines.find(
    ({ machine }) => machine.config === config,
  )?.machine;
  const kinds: [string, string[], (name: string) => string][] = [
    [
      'actions',
      (leftOut?.actions ?? []).filter((name) => name in implementations.actions),
      () => '() => {}',
    ],
    ['guards', placeholdersOf(algorithm), (name) => `() => answers[${quoted(name)}] ?? false`],
    [
      'actors',
      Object.keys(implementations.actors).filter(
        (name) => !made?.implementations.actors[name] && !isMachine(implementations.actors[name]),
      ),
      () => 'fromPromise(async () => {})',
    ],
  ];
  const lines = kinds
    .filter(([, names]) => names.length > 0)
    .map(
      ([kind, names, valueOf]) =>
        `  ${kind}: { ${names.map((name) => `${keyText(name)}: ${valueOf(name)}`).join(', ')} },`,
    );
  return lines.length > 0 ? ['.provide({', ...lines, '})'].join('\n  ') : '';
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
  const input = inputOf(algorithm, trace);
  // A trace says which way a random number went, and not what it was.
  const isRandom = trace.steps.some((step) => drawIn(step)?.name === READ.random);
  const options = [
    ...(input === undefined ? [] : [`input: ${sourceOf(input, 2)}`]),
    ...(isRandom ? ['random'] : []),
  ];
  const title = quoted(
    `${algorithm.name}: ${property}${isRandom ? ', with Math.random() near %d' : ''}`,
  );
  const body = [
    ...(placeholdersOf(algorithm).length > 0 ? ['const answers = {};'] : []),
    `const machine = ${expression}${providedIn(algorithm, result)};`,
    `const app = start(machine${options.length > 0 ? `, { ${options.join(', ')} }` : ''});`,
    ...withAssertion(linesOf(algorithm, trace.steps), {
      algorithm,
      result,
      lineOf: (event) => callOf(algorithm, event),
    }),
  ].map((line) => line && `  ${line}`);
  const imported = XSTATE_NAMES.filter((name) =>
    `${body.join()}${TEST_HARNESS}`.includes(`${name}(`),
  );
  return [
    ...(/\.[cm]?tsx?$/i.test(file) ? ['// @ts-nocheck'] : []),
    ...(usesVitest(dirname(resolve(file))) ? ["import { expect, test } from 'vitest';"] : []),
    `import { ${imported.join(', ')} } from 'xstate';`,
    statement,
    '',
    ...explanation
      .split(/[\n\r\u2028\u2029]|(?<=\.) (?=[A-Z])/)
      .map((sentence) => `// ${sentence}`),
    isRandom
      ? `test.each([0, 0.25, 0.5, 0.75, 0.999])(${title}, (random) => {`
      : `test(${title}, () => {`,
    ...body,
    '});',
    '',
    TEST_HARNESS,
  ].join('\n');
}
