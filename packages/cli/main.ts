#!/usr/bin/env node
import { runProgram } from './program.js';

// A reader that leaves early, as `head` does, changes neither the files written nor the status.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code === 'EPIPE') return;
    process.exitCode = 2;
    if (stream === process.stdout) console.error(`error: Cannot print: ${error.message}`);
  });
}

void runProgram(process.argv.slice(2));
