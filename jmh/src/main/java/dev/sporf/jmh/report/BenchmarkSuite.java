package dev.sporf.jmh.report;

import java.util.List;

/** Figures that are measured together, beside their baselines. An instance runs once. */
public interface BenchmarkSuite {
    /** Measures. Progress goes to standard error. A quick run has fewer and shorter rounds. */
    List<Figure> run(boolean quick) throws Exception;
}
