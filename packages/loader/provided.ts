/**
 * A user's imports of these modules get the tool's own copies. So a file needs no project around
 * it, and there is only one XState in the process or the page.
 */
export const PROVIDED: Readonly<Record<string, () => Promise<object>>> = {
  xstate: () => import('xstate'),
  'xstate/actions': () => import('xstate/actions'),
  'xstate/actors': () => import('xstate/actors'),
  'xstate/guards': () => import('xstate/guards'),
  immer: () => import('immer'),
  quorate: () => import('../api/index.js'),
  'quorate/core': () => import('../api/core.js'),
  'quorate/machines': () => import('../../machines/index.js'),
};
