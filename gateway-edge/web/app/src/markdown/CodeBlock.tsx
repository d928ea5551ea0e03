import { lazy, Suspense } from "react";
import { CopyButton } from "@/ui/Copy";
import { Boundary } from "@/ui/states";

const Highlighted = lazy(() => import("./Highlighted"));

// Some grammars take time that grows with the square of a line's length.
const highlightedLengthMax = 20_000;
const highlightedLineMax = 500;

export function CodeBlock({ code, language }: { code: string; language: string }) {
  const highlighted =
    language &&
    code.length <= highlightedLengthMax &&
    code.split("\n").every((line) => line.length <= highlightedLineMax);
  return (
    <div className="group/code relative rounded-lg border bg-sunken">
      <pre
        // biome-ignore lint/a11y/noNoninteractiveTabindex: long code has to scroll by keyboard
        tabIndex={0}
        dir="ltr"
        className="max-h-120 overflow-auto rounded-lg px-3.5 py-2.5 text-[0.8125rem] leading-5"
      >
        <code>
          {highlighted ? (
            <Boundary fallback={code}>
              <Suspense fallback={code}>
                <Highlighted code={code} language={language.toLowerCase()} />
              </Suspense>
            </Boundary>
          ) : (
            code
          )}
        </code>
      </pre>
      <div className="absolute top-1.5 right-1.5 flex rounded-lg bg-sunken opacity-0 group-focus-within/code:opacity-100 group-hover/code:opacity-100">
        <CopyButton text={code} label="Copy code" />
      </div>
    </div>
  );
}
