package dev.sporf.it.release;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Set;
import org.junit.jupiter.api.Test;

/** The API check stops a change to a name that the manual showed, and no other. */
public class BaselineTest {
    private static final Set<String> SHOWN = Checkout.namesIn("""
            A `Till` can tally and refund.
            ```java
            till.pay(3);
            ```""");

    public static final class Till {
        public void pay(int cents) {}

        public void tally() {}
    }

    public static final class Drawer {
        public void pay(int cents) {}
    }

    public interface Printer {
        void print();
    }

    @Test
    void onlyWhatTheManualShowsAsCodeIsListed() throws Exception {
        assertThat(Signatures.of(Till.class, SHOWN::contains))
                .contains("pay(int)")
                .doesNotContain("tally");
        assertThat(Signatures.of(Drawer.class, SHOWN::contains)).isEmpty();
    }

    @Test
    void otherNamesComeAndGo() throws Exception {
        String changed = whole(Till.class).replace("tally", "count") + whole(Drawer.class);
        assertThat(Baseline.lost(Signatures.of(Till.class, SHOWN::contains), changed))
                .isEmpty();
    }

    @Test
    void aChangedSignatureIsLostThoughAnotherTypeHasIt() throws Exception {
        String changed = whole(Till.class).replace("pay(int)", "pay(long)") + whole(Drawer.class);
        assertThat(Baseline.lost(Signatures.of(Till.class, SHOWN::contains), changed))
                .containsExactly(Till.class.getName() + " pay(int): void");
    }

    @Test
    void anInterfaceListsAllThatAnImplementerMustWrite() throws Exception {
        assertThat(Signatures.of(Printer.class, "Printer"::equals)).contains("  leaves to an implementer: print\n");
    }

    @Test
    void aLostLineFailsTheBuild() {
        assertThatThrownBy(() -> Baseline.assertNoneLost("javascript", "Client\n"))
                .hasMessageContainingAll("api-baseline/javascript.txt", "Policy");
    }

    private static String whole(Class<?> type) throws Exception {
        return Signatures.of(type, name -> true);
    }
}
