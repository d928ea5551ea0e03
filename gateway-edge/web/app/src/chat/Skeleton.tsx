const widths = ["w-2/5", "w-3/4", "w-1/2", "w-2/3"];

export function Skeleton() {
  return (
    <div role="status" aria-label="Loading messages" className="animate-late space-y-5 px-3 py-2 md:px-5">
      {widths.map((width) => (
        <div key={width} className="flex animate-pulse gap-3">
          <div className="size-8 rounded-full bg-active" />
          <div className="flex-1 space-y-2">
            <div className="h-3 w-28 rounded-full bg-active" />
            <div className={`h-3 rounded-full bg-hover ${width}`} />
          </div>
        </div>
      ))}
    </div>
  );
}
