/** One thread of a sweep. It says that it is ready, and then answers each range of seeds. */
import { parentPort, workerData } from 'node:worker_threads';
import { createSeedRunner } from '../../check/index.js';
import { messageOf } from '../../core/index.js';
import { withSourceLocation } from '../../core/source-location.js';
import type { Assignment, Reply } from './sweep-threads.js';
import { algorithmAt } from '../input/target.js';

const reply = (message: Reply): void => parentPort!.postMessage(message);

async function help({ source, export: name, scenario }: Assignment): Promise<void> {
  const runSeeds = createSeedRunner(await algorithmAt(source, name), scenario);
  parentPort!.on('message', async ([first, count]: [number, number]) => {
    try {
      reply({ batch: await runSeeds(first, count) });
    } catch (error) {
      reply({ error: messageOf(withSourceLocation(error)) });
    }
  });
  reply({});
}

void help(workerData);
