test('many-ranks',
     executable('many_ranks', 'many_ranks_test.c', 'ranks.c', embed.process('gallery.cl'),
                dependencies: test_dep),
     env: test_environment, suite: 'extended', timeout: 180)
