#!/usr/bin/env node
import { Console } from 'node:console';
import { tolerateClosedPipes } from './output/output.js';
import { runProgram } from './program.js';

// What a machine or a user's package logs must not spoil the result on stdout.
globalThis.console = new Console(process.stderr);
tolerateClosedPipes();
void runProgram(process.argv.slice(2));
