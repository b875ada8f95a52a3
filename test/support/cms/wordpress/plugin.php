<?php
// A browser would load the emoji from another host.
remove_action('wp_head', 'print_emoji_detection_script', 7);
add_filter('emoji_svg_url', '__return_false');

add_filter('wp_sitemaps_enabled', fn() => get_option('test_sitemap') !== 'off');
add_filter('wp_sitemaps_posts_entry', function ($entry, $post) {
    if (get_option('test_sitemap') === 'lastmod') $entry['lastmod'] = get_post_modified_time(DATE_W3C, true, $post);
    return $entry;
}, 10, 2);

add_action('template_redirect', function () {
    if (!get_option('test_private') || is_user_logged_in() || is_robots()) return;
    nocache_headers();
    wp_redirect(wp_login_url(home_url($_SERVER['REQUEST_URI'])));
    exit;
}, 0);
