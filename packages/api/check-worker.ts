/** One thread of the library's check. */
import { workerData } from 'node:worker_threads';
import { serveShard } from '../check/threads/crew.js';

serveShard(workerData);
