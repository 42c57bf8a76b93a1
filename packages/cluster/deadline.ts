/** What `work` gives, or what `onTimeout` gives if `work` has not settled within `ms`. */
export async function within<T, U>(
  ms: number,
  work: T,
  onTimeout: () => U,
): Promise<Awaited<T> | Awaited<U>> {
  let timer: ReturnType<typeof setTimeout> | undefined;
  const timeout = new Promise((resolve) => (timer = setTimeout(resolve, ms)));
  const settled = Promise.resolve(work).then((value) => ({ value }));
  const outcome = await Promise.race([settled, timeout.then(() => undefined)]).finally(() =>
    clearTimeout(timer),
  );
  return outcome ? outcome.value : await onTimeout();
}
