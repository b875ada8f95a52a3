/** A session whose door can read login pages. The door's own layer knows no HTML. */
import * as http from '../../http/session.ts';
import type { LoginPages } from '../../http/types.ts';
import { FailureError } from '../../records/failures.ts';
import { isWall, leadsToLogin, showsLogout } from '../forms/walls.ts';
import { messageFor } from './message.ts';

export type { Session } from '../../http/session.ts';

const loginPages: LoginPages = {
  isWall,
  leadsToLogin,
  showsLogout,
  complaintOf: async (response) => (await import('../forms/login.ts')).complaintOf(response),
  async fill(response, user, password) {
    const { fill } = await import('../forms/login.ts');
    try {
      const form = fill(response, user, password);
      return typeof form === 'object'
        ? { url: form.url, ...messageFor(form.request!, form.url, response.url) }
        : form;
    } catch (error) {
      if (error instanceof FailureError) return error.message;
      throw error;
    }
  },
};

export const openSession: typeof http.openSession = (options) => http.openSession({ ...options, loginPages });
