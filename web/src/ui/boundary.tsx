import { Component, type ReactNode, Suspense } from "react";
import { ErrorState, Loading } from "./states.tsx";

interface BoundaryProps {
  /** For a view that has no place of its own while it loads, such as a dialog. */
  isQuiet?: boolean;
  children: ReactNode;
}

/** Shows a view's loading or its failure in the view's place, so that the rest of the page goes on working. */
export class Boundary extends Component<BoundaryProps, { failure?: { error: unknown } }> {
  override state: { failure?: { error: unknown } } = {};

  static getDerivedStateFromError(error: unknown) {
    return { failure: { error } };
  }

  override render() {
    const { failure } = this.state;
    if (!failure) return <Suspense fallback={!this.props.isQuiet && <Loading />}>{this.props.children}</Suspense>;
    return <ErrorState title="This view could not be shown" error={failure.error} onRetry={() => location.reload()} />;
  }
}
