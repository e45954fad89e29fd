import { Component, type ReactNode, Suspense } from "react";
import { ErrorState, Loading } from "./states.tsx";

/** Shows a view's loading or its failure in the view's place, so that the rest of the page goes on working. */
export class Boundary extends Component<{ children: ReactNode }, { failure?: { error: unknown } }> {
  override state: { failure?: { error: unknown } } = {};

  static getDerivedStateFromError(error: unknown) {
    return { failure: { error } };
  }

  override render() {
    const { failure } = this.state;
    if (!failure) return <Suspense fallback={<Loading />}>{this.props.children}</Suspense>;
    // A browser remembers a script that failed to load, as after an upgrade of the host, until the page reloads.
    return <ErrorState title="This view could not be shown" error={failure.error} onRetry={() => location.reload()} />;
  }
}
