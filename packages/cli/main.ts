#!/usr/bin/env node
import { tolerateClosedPipes } from './output/output.js';
import { runProgram } from './program.js';

tolerateClosedPipes();
void runProgram(process.argv.slice(2));
