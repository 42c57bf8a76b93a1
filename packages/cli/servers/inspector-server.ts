/** `run --inspect`: a loopback page that frames the XState inspector and plays a run into it. */
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { StatelyInspectionEvent } from '@statelyai/inspect';
import type { Observer } from '../../semantics/index.js';
import { inspectorObserver, namesOf } from '../../inspect/observer.js';
import { narrate } from '../../render/story.js';
import { Simulation, type Outcome } from '../../sim/index.js';
import { packageFile, readText } from '../files.js';
import type { ServeFlags } from '../input/flags.js';
import { PAGE, type Frame, type Settings } from './inspector-page.js';
import { note } from '../output/output.js';
import { interrupted, openBrowser, respond, serve, type Handler } from './serve.js';
import type { Target } from '../input/target.js';

export interface InspectFlags extends ServeFlags {
  inspectorUrl?: string;
  pace?: number;
}

const HOSTED_INSPECTOR = 'https://stately.ai/inspect';
const POLICY =
  "default-src 'self'; style-src 'unsafe-inline'; img-src data:; frame-src http: https:; frame-ancestors 'none'";

/**
 * Runs are repeatable, so each viewer gets a run of its own, made as fast as it is watched.
 * Nothing is stored, and so nothing is dropped, however long the run or late the viewer.
 */
function* framesOf({ algorithm, scenario, trace }: Target, outcome: Outcome): Generator<Frame> {
  const events: StatelyInspectionEvent[] = [];
  const frames: Frame[] = [];
  const names = namesOf(algorithm, scenario);
  let count = 0;
  const framer: Observer = {
    stepped(step, reaction) {
      const caption = `Step ${++count}, time ${step.time}. ${narrate(step, reaction, { display: algorithm.display, nameOf: names.nameOf })}`;
      frames.push({ caption, events: events.splice(0) });
    },
  };
  const observers = [inspectorObserver((event) => events.push(event), names), framer];
  const system = new Simulation(algorithm, scenario, { trace: false, observers });
  const advance = (): unknown => {
    if (!trace) return system.step();
    return count < trace.steps.length && system.take(trace.steps[count], trace.steps[count].time);
  };
  frames.push({ caption: 'The processes have started.', events: events.splice(0) });
  do yield* frames.splice(0);
  while (advance());
  const { verdict, violation } = outcome;
  const reason = violation ? `: ${violation.property}. ${violation.explanation}` : '.';
  yield { caption: `The run is over. Verdict: ${verdict}${reason}`, events: [], last: true };
}

function* asLines(frames: Iterable<Frame>): Generator<string> {
  for (const frame of frames) yield `${JSON.stringify(frame)}\n`;
}

/** Serves the page until Ctrl-C. */
export async function serveInspector(
  target: Target,
  outcome: Outcome,
  flags: InspectFlags,
): Promise<void> {
  const settings: Settings = {
    title: target.title ?? target.algorithm.name,
    inspectorUrl: flags.inspectorUrl ?? HOSTED_INSPECTOR,
    paceMs: flags.pace ?? 800,
  };
  const script = readText(packageFile('dist/packages/cli/inspector-player.js'));
  const handle: Handler = async (path, response) => {
    response.setHeader('Content-Security-Policy', POLICY);
    if (path === '/') return respond(response, 200, PAGE, 'text/html; charset=utf-8');
    if (path === '/player.js')
      return respond(response, 200, script, 'text/javascript; charset=utf-8');
    if (path === '/settings')
      return respond(response, 200, JSON.stringify(settings), 'application/json');
    if (path !== '/frames') return respond(response, 404, 'There is no such page.');
    response.setHeader('Content-Type', 'application/x-ndjson');
    await pipeline(Readable.from(asLines(framesOf(target, outcome))), response);
  };
  const server = await serve(handle, flags.port);
  const stopped = interrupted();
  note(`\nThe run plays in the inspector at ${server.url} until Ctrl-C.`);
  if (flags.open) openBrowser(server.url);
  await stopped;
  server.close();
}
