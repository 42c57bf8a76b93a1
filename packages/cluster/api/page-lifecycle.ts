interface PageListener {
  /** The page's timers and sockets are about to stop, though messages may still reach it. */
  freeze(): void;
  resume(): void;
  /** The page is about to be destroyed, and nothing that is left for later will run. */
  close(): void;
}

/** Follows the lifecycle of the page, if there is one. Returns how to stop. */
export function followPage({ freeze, resume, close }: PageListener): () => void {
  if (!('document' in globalThis)) return () => {};
  // A page that is `persisted` goes into the back-forward cache, and may return.
  const hide = ({ persisted }: PageTransitionEvent): void => (persisted ? freeze() : close());
  document.addEventListener('freeze', freeze);
  document.addEventListener('resume', resume);
  window.addEventListener('pagehide', hide);
  window.addEventListener('pageshow', resume);
  return () => {
    document.removeEventListener('freeze', freeze);
    document.removeEventListener('resume', resume);
    window.removeEventListener('pagehide', hide);
    window.removeEventListener('pageshow', resume);
  };
}
