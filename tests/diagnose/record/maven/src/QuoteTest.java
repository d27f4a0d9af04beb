import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

final class QuoteTest {
    @Test
    void givesTheAmount() throws Exception {
        assertEquals(41, new Orders().quote());
    }
}
