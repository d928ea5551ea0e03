import { useMutation } from "@tanstack/react-query";
import clsx from "clsx";
import type { ReactNode } from "react";
import { explain } from "@/api/errors";
import { Button, type Look } from "./Button";
import { closeDialog, Dialog, openDialog } from "./Dialog";
import { Field } from "./Field";
import { Note } from "./Note";
import { toast } from "./toast";

export interface Values {
  /** What a field holds. It is empty for a box that is not ticked. */
  (name: string): string;
  all: (name: string) => string[];
}

interface FormProps {
  submit: string;
  onSubmit: (value: Values, form: HTMLFormElement) => Promise<unknown>;
  /** Shown in a toast afterwards. */
  success?: string;
  look?: Look;
  layout?: "page" | "card" | "dialog";
  /** Keeps the buttons and the refusal in view, in a dialog that may scroll. */
  pinned?: boolean;
  children?: ReactNode;
}

/** A form that shows when it is busy and why it was refused. */
export function Form({ submit, onSubmit, success, look = "primary", layout = "page", pinned, children }: FormProps) {
  const { mutate, isPending, error } = useMutation({
    mutationFn(form: HTMLFormElement) {
      const data = new FormData(form);
      const all = (name: string) => data.getAll(name).map(String);
      return onSubmit(
        Object.assign((name: string) => all(name)[0] ?? "", { all }),
        form,
      );
    },
    onSuccess: () => success && toast(success),
    gcTime: 0,
  });
  return (
    <form
      className="space-y-4"
      onSubmit={(event) => {
        event.preventDefault();
        if (!isPending) mutate(event.currentTarget);
      }}
    >
      {children}
      <div
        className={clsx(
          "space-y-4",
          pinned && "sticky -bottom-5 z-10 -mx-5 -mb-5 rounded-b-xl border-t bg-raised px-5 py-3",
        )}
      >
        {error && <Note tone="danger">{explain(error)}</Note>}
        <div className={clsx("flex gap-2", !pinned && "pt-1", layout === "dialog" && "justify-end")}>
          {layout === "dialog" && <Button onClick={closeDialog}>Cancel</Button>}
          <Button
            type="submit"
            look={look}
            aria-busy={isPending}
            className={clsx("aria-busy:opacity-70", layout === "card" && "h-10 flex-1")}
          >
            {submit}
          </Button>
        </div>
      </div>
    </form>
  );
}

type FormDialogProps = Omit<FormProps, "layout" | "pinned"> & {
  title: string;
  description?: ReactNode;
  wide?: boolean;
};

/** A dialog that closes once its form is taken. */
export function FormDialog({ title, description, wide, onSubmit, ...form }: FormDialogProps) {
  return (
    <Dialog title={title} description={description} wide={wide}>
      <Form {...form} layout="dialog" pinned={wide} onSubmit={(...given) => onSubmit(...given).then(closeDialog)} />
    </Dialog>
  );
}

/** Asks before doing what cannot be undone. */
export function confirmThen(props: FormDialogProps) {
  openDialog(<FormDialog look="danger" {...props} />);
}

export function askForName(title: string, current: string, rename: (name: string) => Promise<unknown>) {
  openDialog(
    <FormDialog title={title} submit="Rename" onSubmit={(value) => rename(value("name"))}>
      <Field label="Name" name="name" defaultValue={current} />
    </FormDialog>,
  );
}
