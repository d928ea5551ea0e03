import { useEffect, useEffectEvent, useState, useSyncExternalStore } from "react";

/** Gives `value` once it has stayed the same for a while. */
export function useSettled<T>(value: T, delayMs: number, initial = value): T {
  const [settled, setSettled] = useState(initial);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), delayMs);
    return () => clearTimeout(timer);
  }, [value, delayMs]);
  return settled;
}

export function useWindowEvent<Name extends keyof WindowEventMap>(
  name: Name,
  listener: (event: WindowEventMap[Name]) => void,
) {
  const listen = useEffectEvent(listener);
  useEffect(() => {
    const stop = new AbortController();
    addEventListener(name, (event) => listen(event), { signal: stop.signal });
    return () => stop.abort();
  }, [name]);
}

function onAttentionChange(notify: () => void) {
  const stop = new AbortController();
  for (const name of ["focus", "blur", "visibilitychange"]) addEventListener(name, notify, { signal: stop.signal });
  return () => stop.abort();
}

export const hasAttention = () => !document.hidden && document.hasFocus();

/** Whether the person is looking at this tab. */
export const useAttention = () => useSyncExternalStore(onAttentionChange, hasAttention);
