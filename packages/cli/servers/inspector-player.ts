/** Runs in the page of `run --inspect`: hands the inspector one step at a time. */
import type { Frame, Settings } from './inspector-page.js';

const settings: Promise<Settings> = fetch('settings').then((response) => response.json());
const inspector = document.querySelector('iframe')!;
const status = document.querySelector('p')!;
const pace = document.querySelector('input')!;
const [toggle, step, restart] = document.querySelectorAll('button');

let paused = false;
let wake = (): void => {};
let showing: AbortController | undefined;

async function* framesOf(signal: AbortSignal): AsyncGenerator<Frame> {
  const { body } = await fetch('frames', { signal });
  const reader = body!.pipeThrough(new TextDecoderStream()).getReader();
  let rest = '';
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    const lines = (rest + read.value).split('\n');
    rest = lines.pop()!;
    for (const line of lines) yield JSON.parse(line);
  }
}

/** Resolves when the next step is due, or asked for. */
const nextTurn = (): Promise<void> =>
  new Promise((resolve) => {
    const timer = setTimeout(() => paused || wake(), Number(pace.value));
    wake = () => resolve(clearTimeout(timer));
  });

async function show(origin: string): Promise<void> {
  showing?.abort();
  const { signal } = (showing = new AbortController());
  let count = 0;
  try {
    for await (const { caption, events, last = false } of framesOf(signal)) {
      if (signal.aborted) return;
      for (const event of events) inspector.contentWindow!.postMessage(event, origin);
      status.textContent = caption;
      toggle.disabled = step.disabled = last;
      // A browser's shortest timer is 4 ms, so at full speed most steps do without one.
      if (!last && (paused || Number(pace.value) > 0 || ++count % 100 === 0)) await nextTurn();
    }
  } catch {
    if (!signal.aborted) status.textContent = 'The command has ended. Run it again to go on.';
  }
}

function setPaused(value: boolean): void {
  paused = value;
  toggle.textContent = paused ? 'Play' : 'Pause';
}

async function openInspector(): Promise<void> {
  const { inspectorUrl } = await settings;
  showing?.abort();
  toggle.disabled = step.disabled = true;
  status.textContent = `Waiting for ${inspectorUrl}. Offline, use "quorate lab".`;
  inspector.src = inspectorUrl;
}

toggle.onclick = () => {
  setPaused(!paused);
  if (!paused) wake();
};
step.onclick = () => {
  setPaused(true);
  wake();
};
restart.onclick = openInspector;

// The inspector sends this each time it loads. It has then lost the run, so start again.
addEventListener('message', ({ source, origin, data }) => {
  if (source === inspector.contentWindow && data?.type === '@statelyai.connected')
    void show(origin);
});

void settings.then(({ title, paceMs }) => {
  document.title = document.querySelector('h1')!.textContent = title;
  pace.value = String(paceMs);
  return openInspector();
});
