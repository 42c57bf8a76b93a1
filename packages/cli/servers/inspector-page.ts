/** The page of `run --inspect`, and what its server tells it. No user's text is ever part of it. */
import type { StatelyInspectionEvent } from '@statelyai/inspect';

export interface Settings {
  title: string;
  inspectorUrl: string;
  paceMs: number;
}

/** One step: its sentence, and what the inspector is sent. */
export interface Frame {
  caption: string;
  events: StatelyInspectionEvent[];
  last?: true;
}

export const PAGE = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Quorate</title>
<link rel="icon" href="data:,">
<style>
  :root { color-scheme: light dark; font: 16px/1.4 system-ui, sans-serif; }
  body { margin: 0; height: 100dvh; display: flex; flex-direction: column; }
  header { display: flex; flex-wrap: wrap; gap: .5rem; align-items: center; padding: .75rem 1rem;
    border-bottom: 1px solid #8886; }
  h1 { font-size: 1.1rem; margin: 0 auto 0 0; }
  button, input { font: inherit; padding: .2rem .6rem; }
  button { min-width: 5rem; }
  input { width: 4.5rem; }
  label { margin-left: .5rem; }
  p { flex-basis: 100%; min-height: 2.8em; margin: 0; }
  iframe { flex: 1; border: 0; }
</style>
<header>
  <h1></h1>
  <button id="toggle" disabled>Pause</button>
  <button id="step" disabled>Step</button>
  <button id="restart">Restart</button>
  <label><input type="number" min="0" step="100"> ms a step</label>
  <p role="status"></p>
</header>
<iframe title="XState inspector"></iframe>
<script type="module" src="player.js"></script>
</html>
`;
