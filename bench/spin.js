/** Compiles and runs Spin's verifier for a twin in `models`. Needs spin, gcc and GNU time. */
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { measured } from './measured.js';

export const models = join(import.meta.dirname, 'models');
const root = mkdtempSync(join(tmpdir(), 'quorate-spin-'));
process.on('exit', () => rmSync(root, { recursive: true }));

const TIMED_OUT = 124;

/**
 * `kind` is `plain`, or `por` for the twin that is written for partial-order reduction. Returns a
 * function that runs the verifier with a table of 2^bits slots. That gives nothing if time runs out.
 */
export function verifier({ twin, liveness, depth }, kind) {
  const folder = mkdtempSync(join(root, 'pan-'));
  const words = twin.split(' ');
  const defines = [...(kind === 'por' ? ['-DPOR'] : []), ...(liveness ? ['-DLIVENESS'] : [])];
  measured(['spin', '-a', ...defines, ...words.with(-1, join(models, words.at(-1)))], folder);
  const options = [
    ...(liveness ? [`-DNFAIR=${liveness.fairnessBytes}`] : ['-DSAFETY', '-DNOFAIR']),
    // The reduction finds nothing in a plain twin, so it need not look.
    kind === 'por' ? '-DXUSAFE' : '-DNOREDUCE',
  ];
  measured(['gcc', '-O3', '-DNOBOUNDCHECK', ...options, '-o', 'pan', 'pan.c'], folder);
  const flags = [...(liveness ? ['-a', '-f'] : []), ...(depth ? [`-m${depth}`] : [])];
  return (bits, secondsMax) => {
    const limit = secondsMax ? ['timeout', secondsMax.toFixed(2)] : [];
    const run = measured([...limit, './pan', ...flags, `-w${bits}`], folder, [0, TIMED_OUT]);
    if (run.status === TIMED_OUT) return undefined;
    const { stdout } = run;
    if (!/errors: 0\b/.test(stdout) || /Search not completed|depth too small/.test(stdout)) {
      throw new Error(`Spin did not finish cleanly on ${twin}:\n${stdout}`);
    }
    return { ...run, states: Number(/(\S+) states, stored/.exec(stdout)[1]) };
  };
}
