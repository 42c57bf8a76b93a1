import { createBrowserInspector } from '@statelyai/inspect';
import { QuorateError } from '../../core/index.js';
import { INSPECTOR_OPTIONS, inspectorObserver } from '../../inspect/index.js';
import { namesOf } from '../../inspect/observer.js';
import type { Branch } from '../model/branch.js';
import { systemAt } from '../model/run.js';
import { given } from './served-files.js';

let stopLast: (() => void) | undefined;

/**
 * Opens the Stately inspector in a window of its own, and sends it the whole run. Only the command
 * line can name another inspector: a link that could would send the run wherever it liked.
 */
export function sendToInspector(branch: Branch): void {
  stopLast?.();
  const listening = new AbortController();
  // The adapter never stops listening, and would answer the next window with this run too.
  const scope = {
    open(url: string, name: string): Window {
      const opened = window.open(url, name);
      if (!opened) throw new QuorateError('The browser blocked its window. Allow pop-ups here.');
      return opened;
    },
    addEventListener: (type: string, listener: EventListener) =>
      addEventListener(type, listener, { signal: listening.signal }),
  };
  stopLast = () => listening.abort();
  const inspector = createBrowserInspector({
    ...INSPECTOR_OPTIONS,
    ...(given?.inspectorUrl && { url: given.inspectorUrl }),
    window: scope as unknown as Window,
  });
  const { steps, scenario } = branch.trace;
  systemAt(branch, steps.length, [
    inspectorObserver(inspector, namesOf(branch.algorithm!, scenario)),
  ]);
}
