/** One thread of the command's sweep. */
import { parentPort, workerData } from 'node:worker_threads';
import { serveSeeds, type Assignment } from '../../check/sweep/threads.js';
import { algorithmAt } from '../input/target.js';

const { source, export: name, properties, scenario } = workerData as Assignment;
void algorithmAt(source, name, properties).then((algorithm) =>
  serveSeeds(parentPort!, algorithm, scenario),
);
