#include "tests/unit/unit.h"

#include "core/memory.h"
#include "core/table.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* The table as "name|name/cell|cell/...", with numbers in one spelling; or the error. */
static char *describe(const char *text, size_t size)
{
    struct error error;
    struct table *table = table_parse(xmemdup(text, size + 1), size, nullptr, &error);
    if (!table)
        return xstrdup(error.message);
    char *description;
    FILE *stream = open_memstream(&description, &size);
    for (size_t column = 0; table->names && column < table->columns; column++)
        fprintf(stream, "%s%s", column ? "|" : "", table->names[column]);
    for (size_t row = 0; row < table->rows; row++) {
        for (size_t column = 0; column < table->columns; column++) {
            const char *cell = table_cell(table, row, column);
            double number;
            fputc(column ? '|' : '/', stream);
            if (cell_read(cell, table->decimal_marks[column], &number) == CELL_NUMBER)
                fprintf(stream, "%g", number);
            else
                fputs(cell, stream);
        }
    }
    fclose(stream);
    table_destroy(table);
    return description;
}

static void expect(const char *text, const char *expected)
{
    AUTO_FREE char *actual = describe(text, strlen(text));
    assert_string_equal(actual, expected);
}

static void every_way_of_saving_gives_one_table(void **state)
{
    static const char *const files[] = {
        "x,y,kind\n1.5,2,a b\n1234,4.25,c\n",
        "x,y,kind\r\n1.5,2,a b\r\n1234,4.25,c",
        "x,y,kind\r1.5,2,a b\r1234,4.25,c\r",
        "\ufeffx;y;kind\n1,5;2;a b\n1.234;4,25;c\n",
        "x\ty\tkind\n1,5\t2\ta b\n1 234\t4,25\tc\n",
        "x|y|kind\n1.5|2|a b\n1.234E+03|425%|c\n",
        "\"x\",\"y\",\"kind\"\n\"1.5\",\"2\",\"a b\"\n\"1,234\",\"$4.25\",\"c\"\n",
        "x , y , kind \n 1.5, 2, \" a b \"\n\n  \n1234, 4.25, c\n,,\n",
        "x,y,kind,\n1.5,2,a b,\n1234,4.25,c,\n",
        "x,y,kind\n1.5,2,a b,\n1234,4.25,c,\n",
        "sep=;\nx;y;kind\n1.5;2;a b\n1234;4.25;c\n",
        "Results, spring\n\nx,y,kind\n1.5,2,a b\n1234,4.25,c\n",
        "Results,,\n,,\nx,y,kind\n1.5,2,a b\n1234,4.25,c\n",
        "size,size,other\nx,y,kind\n1.5,2,a b\n1234,4.25,c\n",
        "x,y,kind\nkg,m,\n1.5,2,a b\n1234,4.25,c\n",
        "x,y,kind\n-,kg,-\n1.5,2,a b\n1234,4.25,c\n",
        "x,y,kind\n-,-,\n1.5,2,a b\n1234,4.25,c\n",
        "x,y,kind\n-, %, s\n1.5,2,a b\n1234,4.25,c\n",
        "x,y,kind\n,m/s,[text]\n1.5,2,a b\n1234,4.25,c\n",
        "x,y,kind\n1.5,2,a b\n1234,4.25,c\nTotal,6.25,\n",
        "```csv\nx,y,kind\n1.5,2,a b\n1234,4.25,c\n```\n",
        "# x,y,kind\n1.5,2,a b\n1234,4.25,c\n",
        "x   y  kind\n 1.5  2 \"a b\"\n1234 4.25 c\n",
    };
    for (size_t i = 0; i < COUNT(files); i++)
        expect(files[i], "x|y|kind/1.5|2|a b/1234|4.25|c");
}

static void reads_utf16(void **state)
{
    static const char text[] = "\xff\xfe\xe9\0\t\0y\0\n\0"
                               "1\0\t\0"
                               "2\0";
    AUTO_FREE char *actual = describe(text, sizeof text - 1);
    assert_string_equal(actual, "é|y/1|2");
}

static void tells_a_header_from_data(void **state)
{
    expect("1,2,a\n3,4,b\n", "/1|2|a/3|4|b");
    expect("a,,,2\nb,1,2,3\nc,4,5,6\n", "/a|||2/b|1|2|3/c|4|5|6");
    expect("0,1,2\n5,6,7\n", "0|1|2/5|6|7");
    expect(",a\n0,5\n1,6\n", "|a/0|5/1|6");
    expect("colour,size\nred,big\nred,small\n", "colour|size/red|big/red|small");
    expect("red,big\nred,small\nblue,big\n", "/red|big/red|small/blue|big");
    expect("x\n1\n2\n", "x/1/2");
    expect("x\n1,5\n-2\n3,125\n", "x/1.5/-2/3.125");
    expect("x,y\n", "x|y");
}

static void a_header_that_comes_again_is_no_row(void **state)
{
    expect("colour,size\nred,big\nblue,small\ncolour,size\nred,small\n",
           "line 4 repeats the header; remove it");
    expect("x,y\n1,2\nx,y\n3,4\n5,6\n7,8\n", "x|y/1|2/3|4/5|6/7|8");
    expect("red,big\nblue,small\nred,big\nblue,small\n", "/red|big/blue|small/red|big/blue|small");
    expect("red,big\nblue,small\nred,big\nblue,big\n", "/red|big/blue|small/red|big/blue|big");
    expect("cat\ndog\ncat\ndog\n", "/cat/dog/cat/dog");
    expect("0,1,2\n5,6,7\n0,1,2\n", "0|1|2/5|6|7/0|1|2");
}

static void text_values_change_no_number_and_drop_no_row(void **state)
{
    expect("h,y\n\"64,64\",1.234\n\"32,32\",2.5\n", "h|y/64.64|1.234/32.32|2.5");
    expect("h,y\n\"128,128\",1.234\n", "h|y/128128|1.234");
    expect("x,y\n\"1,5\",2\n1.234,3\n", "x|y/1.5|2/1234|3");
    expect("pool,y\nmean,4\nmax,2\nsum,3\n", "pool|y/mean|4/max|2/sum|3");
    expect("pool,y\nmean,4\nmax,2\nSum,6\n", "pool|y/mean|4/max|2");
    expect("k,a,b,c\nu,1,2,3\nv,4,5,6\nv,,,\nend,,,\n", "k|a|b|c/u|1|2|3/v|4|5|6/v|||");
}

static void a_column_keeps_its_own_decimal_mark(void **state)
{
    expect("a;b;y\n0.1;0.2;0,5\n0.3;0.4;1,251\n", "a|b|y/0.1|0.2|0.5/0.3|0.4|1.251");
    expect("a;b;y\n0,1;0,2;0.5\n0,3;0,4;1.251\n", "a|b|y/0.1|0.2|0.5/0.3|0.4|1.251");
    expect("a,y\n0.1,\"0,5\"\n0.3,\"1,251\"\n", "a|y/0.1|0.5/0.3|1.251");
}

static void tells_units_from_a_first_row_without_numbers(void **state)
{
    expect("x,y\n-,kg\n1,2\n", "x|y/1|2");
    expect("x,y\nNone,nan\n1,2\n", "x|y/None|nan/1|2");
    expect("k,y\na,lost\nb,1\nc,2\n", "k|y/a|lost/b|1/c|2");
    expect("k,y\ns,-\nm,1\ns,2\n", "k|y/s|-/m|1/s|2");
    expect("k,x,y\na,auto,lost\nb,1,2\na,3,4\n", "k|x|y/a|auto|lost/b|1|2/a|3|4");
}

static void keeps_quoted_text_whole(void **state)
{
    expect("n,text\n1,\"a,\n\"\"b\"\"\"\n2,5'10\"\n", "n|text/1|a,\n\"b\"/2|5'10\"");
}

static void faults_have_a_line_and_a_column(void **state)
{
    expect("", "the file is empty");
    expect("PK\3\4", "this is not a text file; export it as CSV");
    expect("{\"a\": 1}\n{\"a\": 2}\n", "this is JSON; export it as CSV");
    expect("[\n {\n  \"a\": 1\n }\n]\n", "this is JSON; export it as CSV");
    expect("a,b\n1,\"x\ny\"\n\n3\n4,z\n",
           "line 5, column 2: this row has 1 cell, and the others 2");
    expect("a,b\r\n1,2\r\n3,4,5\r\n6,7\r\n",
           "line 3, column 3: this row has 3 cells, and the others 2");
    expect("a,b\n1,x\n2,\"y\n3,z\n", "line 3, column 2: a quote is opened and not closed");
    expect("a,b\n1,x\n2,\"y\n3,\"z\"\n", "line 3, column 2: a quote is opened and not closed");
    expect("a\tb\n1,234\t2\n", "line 2, column 1: the comma in \"1,234\" may mark decimals or "
                               "thousands; save the numbers with decimal points and no groups");
}

static void money_owed_is_negative(void **state)
{
    expect("a;b;c;d;e\n$2;-$2;$-2.5;($1,234.50);$ (2)\n", "a|b|c|d|e/2|-2|-2.5|-1234.5|-2");
    expect("n,a,b\n1,(2),($2\n", "n|a|b/1|(2)|($2");
}

static void numbers_agree_with_strtod(void **state)
{
    srand48(1);
    for (int i = 0; i < 20000; i++) {
        char cell[64];
        snprintf(cell, sizeof cell, "%.*g", 1 + i % 18, (drand48() - 0.5) * pow(10, i % 41 - 20));
        double number;
        assert_int_equal(cell_read(cell, '.', &number), CELL_NUMBER);
        assert_near(number, strtod(cell, nullptr), 0);
    }
    static const char *const words[] = {"0x10",       "1e", "1.2.3", "12 34",
                                        "2024-01-02", "e5", "$",     "+-1"};
    for (size_t i = 0; i < COUNT(words); i++)
        assert_int_equal(cell_read(words[i], '.', &(double){0}), CELL_WORD);
    assert_int_equal(cell_read("N/A", '.', &(double){0}), CELL_MISSING);
    assert_int_equal(cell_read("NaT", '.', &(double){0}), CELL_MISSING);
    assert_int_equal(cell_read("NAT", '.', &(double){0}), CELL_WORD);
    assert_int_equal(cell_read("None", '.', &(double){0}), CELL_PLACEHOLDER);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_way_of_saving_gives_one_table),
        cmocka_unit_test(reads_utf16),
        cmocka_unit_test(tells_a_header_from_data),
        cmocka_unit_test(a_header_that_comes_again_is_no_row),
        cmocka_unit_test(text_values_change_no_number_and_drop_no_row),
        cmocka_unit_test(a_column_keeps_its_own_decimal_mark),
        cmocka_unit_test(tells_units_from_a_first_row_without_numbers),
        cmocka_unit_test(keeps_quoted_text_whole),
        cmocka_unit_test(faults_have_a_line_and_a_column),
        cmocka_unit_test(money_owed_is_negative),
        cmocka_unit_test(numbers_agree_with_strtod),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
