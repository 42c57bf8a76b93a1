import type { ExecutableActionObject } from 'xstate';
import { isActor } from '../actors/references.js';

const HEAD = String.raw`(?:function\b)?[\s\w$]*\(\s*\{[\s\w,]*\}[\s\w,]*\)\s*(?:=>)?`;
// With no parentheses in its argument, a send cannot call anything else.
const SEND = String.raw`(?:return\s+|void\s+)?((?:self|context|event)(?:\??\.[\w$]+)*?)\??\.send\([^()\x60]*\)[;\s]*`;
const ONLY_SENDS = new RegExp(String.raw`^${HEAD}\s*\{?\s*(?:${SEND})+\}?$`);

const receivers = new WeakMap<object, string[][] | undefined>();

/**
 * Whether a custom action does nothing but send events to actors, as `({ self }) => self.send(…)`
 * does. That is `sendTo` by another name, and part of the chart's logic, so every host runs it.
 */
export function onlySends({ exec, info }: ExecutableActionObject): boolean {
  if (!exec) return false;
  if (!receivers.has(exec)) {
    const source = String(exec);
    const sends = ONLY_SENDS.test(source) ? [...source.matchAll(new RegExp(SEND, 'g'))] : undefined;
    receivers.set(
      exec,
      sends?.map(([, path]) => path.split(/\??\./)),
    );
  }
  const leadsToActor = (path: string[]): boolean => {
    const receiver = path.reduce<unknown>((object, key) => Object(object)[key], info);
    return receiver === undefined || receiver === null || isActor(Object(receiver));
  };
  return receivers.get(exec)?.every(leadsToActor) ?? false;
}

/** An inline function takes the name of the key that it stands under, which says nothing. */
export const actionNameOf = ({ type }: ExecutableActionObject): string =>
  /^(actions|entry|exit|\(anonymous\))$/.test(type) ? '(inline)' : type;
