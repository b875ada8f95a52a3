<?php
// Does the task that the argument names, with JSON in and JSON out.
namespace Manage;

define('ABSPATH', getenv('SITE_FOLDER') . '/');
define('WP_INSTALLING', $argv[1] === 'install');
$_SERVER['HTTP_HOST'] = '127.0.0.1:' . getenv('SITE_PORT');
require ABSPATH . 'wp-load.php';
require ABSPATH . 'wp-admin/includes/upgrade.php';

function checked($result) {
    if (is_wp_error($result)) throw new \Exception($result->get_error_message());
    return $result;
}

function place($id) {
    return ['id' => $id, 'url' => get_permalink($id)];
}

function columns($draft) {
    return [
        'post_type' => $draft->type,
        'post_status' => 'publish',
        'post_title' => $draft->title,
        'post_content' => blocks($draft->text),
        'post_author' => get_user_by('slug', sanitize_title($draft->author))->ID,
        'post_date' => $draft->date ?? '',
    ];
}

function blocks($text) {
    $block = fn($paragraph) => "<!-- wp:paragraph -->\n<p>$paragraph</p>\n<!-- /wp:paragraph -->";
    return implode("\n\n", array_map($block, explode("\n\n", $text)));
}

function install($site) {
    wp_install('Notebook', 'owner', 'owner@example.org', true, '', wp_generate_password());
    foreach (get_posts(['post_type' => ['post', 'page'], 'post_status' => 'any']) as $sample) {
        wp_delete_post($sample->ID, true);
    }
    options([
        'permalink_structure' => '/%year%/%monthnum%/%day%/%postname%/',
        'rewrite_rules' => '',
        'show_avatars' => 0,
        'default_pingback_flag' => 0,
        'ping_sites' => '',
    ]);
    foreach ($site->authors as $name) {
        $login = sanitize_title($name);
        checked(wp_insert_user([
            'user_login' => $login,
            'user_pass' => wp_generate_password(),
            'display_name' => $name,
            'role' => 'author',
        ]));
    }
    checked(wp_create_user($site->reader->user, $site->reader->password));
    theme($site->theme);
}

function theme($name) {
    switch_theme($name);
}

function options($options) {
    foreach ($options as $name => $value) update_option($name, $value);
}

function contents() {
    global $wpdb;
    return array_map(fn($table) => $wpdb->get_results("SELECT * FROM $table"), [$wpdb->posts, $wpdb->comments, $wpdb->users]);
}

function endSessions() {
    \WP_Session_Tokens::destroy_all_for_all_users();
}

function add($drafts) {
    return array_map(function ($draft) {
        $terms = ['post_category' => array_map('wp_create_category', $draft->categories), 'tags_input' => $draft->tags];
        $id = checked(wp_insert_post(columns($draft) + $terms, true));
        foreach ($draft->comments as $number => $text) {
            $comment = wp_insert_comment([
                'comment_post_ID' => $id,
                'comment_author' => 'Visitor',
                'comment_content' => $text,
                'comment_date' => get_post($id)->post_date,
                'comment_parent' => $number % 2 ? $comment : 0,
            ]);
        }
        return place($id);
    }, $drafts);
}

function addMany($drafts) {
    global $wpdb;
    $terms = array_column(get_terms(['hide_empty' => false]), 'term_taxonomy_id', 'name');
    $ids = [];
    foreach ($drafts as $draft) {
        $dates = array_fill_keys(['post_date_gmt', 'post_modified', 'post_modified_gmt'], $draft->date);
        $slug = sanitize_title("$draft->title $draft->date");
        $wpdb->insert($wpdb->posts, columns($draft) + $dates + ['post_name' => $slug]);
        $ids[] = $id = $wpdb->insert_id;
        foreach ([...$draft->categories, ...$draft->tags] as $name) {
            $wpdb->insert($wpdb->term_relationships, ['object_id' => $id, 'term_taxonomy_id' => $terms[$name]]);
        }
    }
    foreach (['category', 'post_tag'] as $taxonomy) {
        wp_update_term_count_now(get_terms(['taxonomy' => $taxonomy, 'fields' => 'tt_ids']), $taxonomy);
    }
    return array_map(place(...), $ids);
}

function update($change) {
    $columns = array_filter([
        'ID' => $change->id,
        'post_content' => isset($change->text) ? blocks($change->text) : null,
        'post_name' => $change->slug ?? null,
        'post_status' => $change->status ?? null,
    ]);
    return place(checked(wp_update_post($columns, true)));
}

$wpdb->query('START TRANSACTION');
$result = ("Manage\\$argv[1]")(json_decode(stream_get_contents(STDIN)));
$wpdb->query('COMMIT');
echo json_encode($result);
